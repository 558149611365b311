import type { IncomingHttpHeaders } from "node:http";
import { stringify as toForm } from "qs";
import { ToolgateError } from "@/server/platform/errors";
import { stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import type { Deadline, OutboundRequest } from "@/server/platform/outbound/exchange";
import { diagnose as diagnoseAny, type Diagnosis } from "../http-failure";
import type { ParameterBinding } from "../openapi/binding";
import { toText } from "../openapi/call/argument-text";
import { buildPath } from "../openapi/call/build-path";
import { encodeMultipart } from "../openapi/call/encode-form";
import { PathTemplate } from "../openapi/import/path-template";
import { isJsonType } from "../openapi/media-type";
import { readPayload } from "../payload";
import type { UpstreamTarget } from "../provider";
import { failureOfAnySize } from "../unread-failure";

export type Route = `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;
export type Settings = Readonly<Record<string, string>>;

type Scalar = string | number | boolean;

/** What is `undefined` is not sent. */
export interface RequestParts {
  /** Values for the route's placeholders, where they are not the arguments of those names. */
  path?: Record<string, Scalar | undefined>;
  /** A list repeats its name. */
  query?: Record<string, Scalar | Scalar[] | undefined>;
  json?: unknown;
  /** Nested as `a[b][0]=c`. */
  form?: object;
  /** The members that `files` names are base64 or data URLs. */
  multipart?: { fields: Record<string, Json | undefined>; files: string[] };
  bytes?: { body: Uint8Array; mediaType: string };
  headers?: Record<string, string>;
  /** It changes nothing, whatever its method. */
  isRead?: boolean;
  /** In place of the service's base URL. The credential goes to the service's own origin only. */
  baseUrl?: string;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  /** `null` unless the reply says that it is JSON. */
  body: Json;
  bytes: Buffer;
}

export interface ApiLink {
  target: UpstreamTarget;
  settings: Settings;
  headers?: Record<string, string>;
  diagnose?: (reply: Reply) => Diagnosis | undefined;
}

/** A provider's API, for the length of one call. A failed request throws. */
export class Api {
  /** Some request that may have changed something has succeeded. */
  hasWritten = false;

  constructor(
    private readonly link: ApiLink,
    private readonly args: JsonObject,
    readonly deadline: Deadline,
  ) {}

  get settings(): Settings {
    return this.link.settings;
  }

  get target(): UpstreamTarget {
    return this.link.target;
  }

  async send(route: Route, parts: RequestParts = {}): Promise<Reply> {
    const [method = "", template = ""] = route.split(" ");
    const base = (parts.baseUrl ?? this.target.url.href).replace(/\/+$/, "");
    const path = fillPath(template, { ...this.args, ...(parts.path as JsonObject | undefined) });
    const content = encodeContent(parts);
    const headers = { accept: "application/json", ...this.link.headers, ...parts.headers };
    const reply = await this.exchange(this.link.diagnose, {
      url: new URL(base + path + encodeQuery(parts.query)),
      method,
      headers: content ? { ...headers, "content-type": content.mediaType } : headers,
      secretHeaders: this.target.credential.headers,
      body: content?.body,
      deadline: this.deadline,
    });
    this.hasWritten ||= method !== "GET" && !parts.isRead;
    return reply;
  }

  /** The body of a reply that must be JSON. */
  async json(route: Route, parts?: RequestParts): Promise<Json> {
    return jsonOf(await this.send(route, parts));
  }

  /** Reads an address that a reply gave, with no credential. `check` throws for a place that it must not go. */
  download(url: URL, check: (url: URL) => void, deadline = this.deadline): Promise<Reply> {
    check(url);
    const agent = this.link.headers?.["user-agent"];
    const headers: Record<string, string> = agent ? { "user-agent": agent } : {};
    return this.exchange(undefined, { url, method: "GET", headers, checkRedirect: check, deadline });
  }

  private async exchange(diagnose: ApiLink["diagnose"], request: OutboundRequest): Promise<Reply> {
    const sent = await this.target.http.send(request);
    const { status, headers } = sent;
    const isJson = sent.body.length > 0 && isJsonType(String(headers["content-type"]));
    const reply = { status, headers, body: isJson ? readPayload(sent.body.toString()) : null, bytes: sent.body };
    const diagnosis = diagnose?.(reply);
    if (diagnosis || status < 200 || status >= 300)
      throw failureOfAnySize(sent, { ...this.target, url: request.url }, diagnosis ?? diagnoseAny(sent, this.args));
    return reply;
  }
}

/** A proxy's page would otherwise read as an empty result. */
export function jsonOf({ body, bytes, headers }: Reply): Json {
  if (bytes.length === 0 || isJsonType(String(headers["content-type"]))) return body;
  throw new ToolgateError(
    "UPSTREAM_ERROR",
    "The service answered with something that is not JSON. Check its address.",
    { sent: true },
  );
}

export const placeholdersIn = (template: string) =>
  [...template.matchAll(/\{\+?(\w+)\}/g)].map(([, name = ""]) => name);

function fillPath(template: string, values: JsonObject): string {
  const parameters = placeholdersIn(template).map((name): ParameterBinding => ({
    name,
    argument: name,
    required: true,
    style: "simple",
    explode: false,
  }));
  return buildPath(new PathTemplate(template).bind(parameters), values);
}

/** Refuses what UTF-8 can't carry, which the encoder would replace without a word. */
const wellFormed = (name: string, value: unknown) => (typeof value === "string" ? toText(value, name) : value);

function encodeQuery(query: RequestParts["query"]): string {
  return toForm(query, { arrayFormat: "repeat", addQueryPrefix: true, filter: wellFormed });
}

function encodeContent({ json, form, multipart, bytes }: RequestParts) {
  if (json !== undefined) return { body: stringifyJson(json), mediaType: "application/json; charset=utf-8" };
  if (form) return { body: toForm(form, { filter: wellFormed }), mediaType: "application/x-www-form-urlencoded" };
  if (!multipart) return bytes;
  const fields = Object.entries(multipart.fields).filter((entry): entry is [string, Json] => entry[1] !== undefined);
  const files = multipart.files.map((name) => ({ name, isFile: true }));
  return encodeMultipart(Object.fromEntries(fields), files);
}
