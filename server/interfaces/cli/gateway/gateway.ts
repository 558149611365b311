import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { Command } from "commander";
import type { z } from "zod";
import type { KnownOperation } from "@/server/core/operations/all-operations";
import { messageOf } from "@/server/platform/errors";
import { isJsonObject, parseJson, stringifyJson, type JsonObject } from "@/server/platform/json";
import { version } from "@/server/platform/version";
import { Failure, type FailureBody } from "../failure";
import { requireOperation, type ManifestEntry } from "../operations/manifest";
import { givenAddress } from "../shared-options";
import { findAddress } from "./address";
import { exchange, NotConnected, silenceSeconds } from "./exchange";
import { findSignIn } from "./sign-ins";

type OperationName = KnownOperation["name"];
type Named<Name> = Extract<KnownOperation, { name: Name }>;
export type InputOf<Name extends OperationName> = Omit<z.input<Named<Name>["input"]>, "file">;
export type OutputOf<Name extends OperationName> = z.output<Named<Name>["output"]>;

export interface GatewayRequest {
  method: string;
  /** From the root, with its query. */
  path: string;
  headers?: OutgoingHttpHeaders;
  body?: string | Uint8Array;
  signal?: AbortSignal;
}

export interface SentFile {
  mediaType: string;
  bytes: Uint8Array;
}

export function keyFromEnvironment(): string | undefined {
  return process.env.TOOLGATE_API_KEY?.trim() || undefined;
}

/** The gateway that a command's options, the environment or the latest login name. */
export function gatewayOf(command: Command): Gateway {
  const url = findAddress(givenAddress(command));
  return new Gateway(url, () => keyFromEnvironment() ?? findSignIn(url)?.key);
}

export class Gateway {
  constructor(
    /** An origin. */
    readonly url: string,
    /** Asked for each request, so that a long-running command sees a new login. */
    readonly findKey: () => string | undefined = () => undefined,
  ) {}

  /** Runs an operation. Throws a `Failure` if the gateway refuses. */
  async run<Name extends OperationName>(name: Name, input: InputOf<Name>, file?: SentFile): Promise<OutputOf<Name>> {
    return (await this.readJson(await this.open(name, input, file))) as OutputOf<Name>;
  }

  /** The unread answer of an operation that succeeded. */
  async open(name: string, input: object, file?: SentFile): Promise<IncomingMessage> {
    const operation = requireOperation(name);
    if (!this.findKey()) {
      throw new Failure(
        "UNAUTHENTICATED",
        `You are not signed in to ${this.url}. Run \`toolgate login\`, or set TOOLGATE_API_KEY.`,
      );
    }
    const response = await this.send(requestFor(operation, input, file));
    if (response.statusCode === 200) return response;
    throw this.failureIn(response, await this.readJson(response));
  }

  /** For the OAuth endpoints, which take no key and have failures of their own shape. */
  async postForm(path: string, fields: Record<string, string>): Promise<IncomingMessage> {
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    return new Gateway(this.url).send({ method: "POST", path, headers, body: new URLSearchParams(fields).toString() });
  }

  /** Any request, with the key if there is one. Answers whatever the status. */
  async send({ method, path, headers, body, signal }: GatewayRequest): Promise<IncomingMessage> {
    const key = this.findKey();
    if (key && /[^ -~]/.test(key)) {
      throw new Failure("UNAUTHENTICATED", "The key holds characters that no key has. Copy it again.");
    }
    const allHeaders = {
      "user-agent": `toolgate-cli/${version}`,
      ...(key && { authorization: `Bearer ${key}` }),
      ...(body !== undefined && { "content-length": Buffer.byteLength(body) }),
      ...headers,
    };
    // Whoever can abort a request has a clock of their own, and may be listening to a quiet stream.
    const timeout = signal ? undefined : silenceSeconds() * 1000;
    try {
      return await exchange(new URL(this.url), { method, path, headers: allHeaders, signal, timeout }, body);
    } catch (error) {
      if (signal?.aborted) throw signal.reason;
      throw error instanceof NotConnected ? this.unreachable(error.message) : this.brokeOff(error);
    }
  }

  async readBytes(response: IncomingMessage): Promise<Buffer> {
    const chunks: Buffer[] = [];
    return new Promise((resolve, reject) => {
      response.on("data", (chunk: Buffer) => chunks.push(chunk));
      response.on("end", () => resolve(Buffer.concat(chunks))).on("error", (error) => reject(this.brokeOff(error)));
    });
  }

  /** Its numbers keep their digits. */
  async readJson(response: IncomingMessage): Promise<JsonObject> {
    const text = (await this.readBytes(response)).toString();
    try {
      const body = parseJson(text, Infinity);
      if (isJsonObject(body)) return body;
    } catch {
      // A proxy's error page, or another program's.
    }
    throw this.notToolgate(response);
  }

  /** The failure that a refusal's body tells of. */
  failureIn(response: IncomingMessage, body: JsonObject): Failure {
    if (!isJsonObject(body.error) || typeof body.error.message !== "string") return this.notToolgate(response);
    const failure = Failure.fromBody(body as unknown as FailureBody);
    if (failure.code !== "UNAUTHENTICATED") return failure;
    const isFromEnvironment = this.findKey() === keyFromEnvironment();
    return failure.advise(isFromEnvironment ? "Check TOOLGATE_API_KEY." : "Run `toolgate login` to sign in again.");
  }

  brokeOff(error: unknown): Failure {
    const message = `The connection to ${this.url} broke off (${messageOf(error)}).`;
    const failure = new Failure("GATEWAY_UNREACHABLE", `${message} The request may have been carried out.`);
    failure.body.error.retryable = false;
    return failure;
  }

  private notToolgate({ statusCode = 0, headers: { location } }: IncomingMessage): Failure {
    return this.unreachable(location ? `it redirects to ${location}` : `HTTP ${statusCode}, and not Toolgate's answer`);
  }

  private unreachable(reason: string): Failure {
    const nextStep = /self.signed|issuer|unable to verify/.test(reason)
      ? "To trust a private certificate authority, name its file in NODE_EXTRA_CA_CERTS."
      : "Start it with `toolgate serve`, or give its address in --url or TOOLGATE_URL.";
    return new Failure("GATEWAY_UNREACHABLE", `Can't reach Toolgate at ${this.url} (${reason}). ${nextStep}`);
  }
}

const isText = (value: unknown) => typeof value === "string";
const asText = (value: unknown) => (isText(value) ? value : stringifyJson(value));

function requestFor({ method, path: template }: ManifestEntry, input: object, file?: SentFile): GatewayRequest {
  const fields = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const path = `/api/v1${template}`.replace(/\{(\w+)\}/g, (_, name: string) => {
    const text = asText(fields.get(name) ?? "");
    // Such an address would be another operation's.
    if (/^\.{0,2}$/.test(text)) throw new Failure("INVALID_ARGUMENTS", `\`${name}\` is required.`);
    fields.delete(name);
    return encodeURIComponent(text.toWellFormed());
  });
  // A query can't say null, an empty list or an object. The gateway reads a body with any method.
  const fitsQuery = (value: unknown) =>
    typeof value !== "object" || (Array.isArray(value) && value.length > 0 && value.every(isText));
  if (!file && !(/GET|DELETE/.test(method) && [...fields.values()].every(fitsQuery))) {
    const body = stringifyJson(Object.fromEntries(fields));
    return { method, path, headers: { "content-type": "application/json" }, body };
  }
  const query = new URLSearchParams();
  for (const [name, value] of fields) for (const item of [value].flat()) query.append(name, asText(item));
  const upload = file && { headers: { "content-type": file.mediaType }, body: file.bytes };
  return { method, path: query.size > 0 ? `${path}?${query.toString()}` : path, ...upload };
}
