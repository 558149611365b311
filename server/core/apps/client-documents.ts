import { LRUCache } from "lru-cache";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { shorten } from "@/server/platform/text";
import { appLimits } from "./app-limits";
import { readClientMetadata, type AppClient } from "./client-metadata";
import { refusal } from "./refusal";

/** Clients' metadata documents. Anyone can name one, so the address, the size and the time are all bounded. */
export class ClientDocuments {
  // A failure is not kept, and callers who come during a fetch share it.
  private readonly cache = new LRUCache<string, AppClient>({
    max: 200,
    ttl: appLimits.documentCacheMinutes * 60_000,
    ignoreFetchAbort: true,
    fetchMethod: (clientId) => this.load(clientId),
  });

  /** `privateOrigins` are those that the operator lets through the address guard. */
  constructor(private readonly privateOrigins: readonly string[]) {}

  has(clientId: string): boolean {
    return this.cache.has(clientId);
  }

  async clientAt(clientId: string): Promise<AppClient> {
    try {
      return await this.cache.forceFetch(clientId);
    } catch (error) {
      const isGuarded = error instanceof ToolgateError && error.details.reason === "private_network";
      const cause = isGuarded
        ? "It is on a private address. The operator can allow its origin with TOOLGATE_CLIENT_ORIGINS."
        : messageOf(error);
      throw refusal("invalid_client", `The app's document at ${shorten(clientId, 200)} can't be used. ${cause}`);
    }
  }

  private async load(clientId: string): Promise<AppClient> {
    const url = URL.parse(clientId);
    const allowPrivateNetwork = !!url && this.privateOrigins.includes(url.origin);
    const isPlain = url?.href === clientId && url.pathname !== "/" && !url.hash && !url.username && !url.password;
    if (!isPlain || (url.protocol !== "https:" && !allowPrivateNetwork))
      throw new Error("Its address must be https with a path, and have no fragment, user name or dot segment.");

    const metadata = readClientMetadata(await fetchJson(url, allowPrivateNetwork));
    if (metadata.client_id !== clientId) throw new Error("Its `client_id` must be exactly its own address.");
    if (!metadata.client_name) throw new Error("It has no `client_name`.");
    const methods = [
      metadata.token_endpoint_auth_method ?? "none",
      ...(metadata.token_endpoint_auth_methods_supported ?? []),
    ];
    if (!methods.includes("none")) throw new Error("It must allow the token endpoint's auth method `none`.");
    return { id: clientId, name: metadata.name, redirectUris: metadata.redirectUris };
  }
}

async function fetchJson(url: URL, allowPrivateNetwork: boolean): Promise<unknown> {
  const outbound = new OutboundClient({ origin: url.origin, allowPrivateNetwork });
  const { status, body } = await outbound
    .send({
      url,
      method: "GET",
      headers: { accept: "application/json" },
      deadline: deadlineIn(appLimits.documentSeconds),
      // People are shown this host as the one that vouches for the client.
      followRedirects: false,
      maxReplyBytes: appLimits.messageBytes,
    })
    .finally(() => void outbound.close());
  if (status !== 200) throw new Error(`It was answered with HTTP ${status}.`);
  try {
    return JSON.parse(body.toString());
  } catch {
    throw new Error("It is not JSON.");
  }
}
