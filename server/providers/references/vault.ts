import { readFile } from "node:fs/promises";
import { messageOf } from "@/server/platform/errors";
import { isJsonObject, memberOf, type Json, type JsonObject } from "@/server/platform/json";
import { megabyte } from "@/server/platform/limits";
import { deadlineIn, type Deadline } from "@/server/platform/outbound/exchange";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import type { VaultSettings } from "@/server/platform/reference-settings";
import { readPayload } from "../payload";

const vaultTimeoutSeconds = 10;

/** Reads HashiCorp Vault's key-value engine, of either version. Its errors never quote Vault's answer. */
export class Vault {
  private readonly http: OutboundClient;

  constructor(private readonly settings: VaultSettings) {
    const { address, caCertificate } = settings;
    const origin = new URL(address).origin;
    this.http = new OutboundClient({ origin, allowPrivateNetwork: true, caCertificate, isOwnLink: true });
  }

  /** The fields of the secret at a path that starts with its mount. */
  async read(path: string): Promise<JsonObject> {
    const deadline = deadlineIn(vaultTimeoutSeconds);
    const statuses: number[] = [];
    for (const { place, version } of await this.placesOf(path, deadline)) {
      const { status, data } = await this.get(place, deadline);
      const fields = version === 2 ? memberOf(data, "data") : data;
      if (status === 200 && isJsonObject(fields)) return fields;
      statuses.push(status);
    }
    const [status] = statuses;
    if (status === 403) throw new Error("Vault refused its token, which has expired or may not read that path");
    if (status === 503) throw new Error("Vault is sealed or down");
    if (status !== 404) throw new Error(`Vault answered HTTP ${status}`);
    const hint = /^[^/]+\/data\//.test(path) ? ". Leave out the `data/` after the mount" : "";
    throw new Error(`Vault has no secret there${hint}`);
  }

  /** Asks which mount the path is in, as Vault's own command does. Where a proxy hides that, both versions are tried. */
  private async placesOf(path: string, deadline: Deadline) {
    const { data } = await this.get(`sys/internal/ui/mounts/${path}`, deadline);
    const told = memberOf(data, "path");
    const isKnown = typeof told === "string" && path.startsWith(told);
    const mount = isKnown ? told : path.slice(0, path.indexOf("/") + 1);
    const second = { place: `${mount}data/${path.slice(mount.length)}`, version: 2 };
    const first = { place: path, version: 1 };
    if (!isKnown) return [second, first];
    return memberOf(memberOf(data, "options"), "version") === "2" ? [second] : [first];
  }

  private async get(place: string, deadline: Deadline): Promise<{ status: number; data: Json | undefined }> {
    const { address, namespace } = this.settings;
    const { status, body } = await this.http.send({
      url: new URL(`${address.replace(/\/+$/, "")}/v1/${place}`),
      method: "GET",
      headers: { "x-vault-request": "true", ...(namespace && { "x-vault-namespace": namespace }) },
      secretHeaders: { "x-vault-token": await this.token() },
      deadline,
      followRedirects: false,
      maxReplyBytes: megabyte,
    });
    return { status, data: memberOf(readPayload(body.toString()), "data") };
  }

  /** A file is read each time, since a sidecar renews it. */
  private async token(): Promise<string> {
    const { token = "", tokenFile } = this.settings;
    if (!tokenFile) return token;
    const text = await readFile(tokenFile, "utf8").catch((error: unknown) => {
      throw new Error(`VAULT_TOKEN_FILE can't be read (${messageOf(error)})`);
    });
    return text.trim();
  }
}
