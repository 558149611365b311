import { ToolgateError } from "@/server/platform/errors";
import type { Json, JsonObject } from "@/server/platform/json";
import { listOf, objectOf, textOf, textsOf, Unimportable, type ApiDocument, type Warn } from "../api-document";

export interface Addresses {
  documentUrl?: string;
  baseUrlOverride?: string;
}

// Stands in for the document's own address when it was pasted, so that relative servers can still be compared.
const unknownOrigin = "https://unknown.invalid";

/** Where a document's operations are sent. */
export class Servers {
  readonly baseUrl: URL;
  private readonly documentUrl: string;
  private readonly declared: URL | undefined;

  /** `firstOwnServers` stands in when only the operations name servers. */
  constructor(document: ApiDocument, firstOwnServers: Json | undefined, { documentUrl, baseUrlOverride }: Addresses) {
    this.documentUrl = documentUrl ?? unknownOrigin;
    const { servers } = document.root;
    this.declared =
      document.version === "2.0"
        ? swagger2Server(document.root, new URL(this.documentUrl))
        : this.firstUsable([servers, firstOwnServers].find((list) => listOf(list).length > 0) ?? [{ url: "/" }]);

    const baseUrl = baseUrlOverride === undefined ? this.declared : httpUrl(baseUrlOverride);
    if (!baseUrl || baseUrl.origin === unknownOrigin) {
      const message =
        baseUrlOverride === undefined
          ? "The document names no host to send calls to. Give the API's base address as `url`."
          : "`url` must be a whole address that starts with http:// or https://.";
      throw new ToolgateError("INVALID_ARGUMENTS", message, { argument: "url" });
    }
    this.baseUrl = baseUrl;
  }

  /** The binding's `server`, for an operation whose own is not the document's. */
  ownServer(servers: Json | undefined, warn: Warn): string | undefined {
    if (listOf(servers).length === 0) return undefined;
    const { declared, baseUrl } = this;
    const all = listOf(servers).flatMap((server) => this.firstUsable([server]) ?? []);
    if (all.some((url) => isSame(url, baseUrl) || (declared && isSame(url, declared)))) return undefined;

    const own = this.firstUsable(servers);
    const isOverridden = !declared || !isSame(declared, baseUrl);
    if (own && own.origin === declared?.origin && pathOf(baseUrl).endsWith(pathOf(declared))) {
      // What `url` puts in front of the document's base path goes in front of this one too.
      const prefix = pathOf(baseUrl).slice(0, pathOf(baseUrl).length - pathOf(declared).length);
      return `${prefix}${pathOf(own)}/`;
    }
    if (own?.origin === unknownOrigin) return own.pathname;
    if (isOverridden) {
      warn(`calls go to \`url\`, and not to the operation's own server${own ? `, ${own.href}` : ""}`);
      return undefined;
    }
    if (!own) throw new Unimportable("its own server is no HTTP address");
    warn(`calls go to ${own.origin} without the service's credential, which is bound to ${baseUrl.origin}`);
    return own.href;
  }

  private firstUsable(servers: Json | undefined): URL | undefined {
    const urls = listOf(servers).flatMap((server) => {
      const { url, variables } = objectOf(server);
      const filled = textOf(url)?.replace(/\{([^{}]+)\}/g, (placeholder, name: string) => {
        const variable = objectOf(objectOf(variables)[name]);
        return textOf(variable.default) ?? textsOf(variable.enum)[0] ?? placeholder;
      });
      return filled === undefined || filled.includes("{") ? [] : (httpUrl(filled, this.documentUrl) ?? []);
    });
    // A later server is not taken for a relative first one: it may well be another environment.
    return urls[0];
  }
}

function swagger2Server({ host, basePath, schemes }: JsonObject, documentUrl: URL): URL | undefined {
  const offered = textsOf(schemes).map((scheme) => `${scheme.toLowerCase()}:`);
  const authority = textOf(host) || documentUrl.host;
  const { protocol } = documentUrl;
  const isAsDocument = offered.length === 0 || (authority === documentUrl.host && offered.includes(protocol));
  const scheme = isAsDocument ? protocol : offered.includes("https:") ? "https:" : "http:";
  const path = `/${(textOf(basePath) ?? "").replace(/^\//, "")}`;
  if (!textOf(host)) return httpUrl(documentUrl.origin + path);
  return httpUrl(`${authority.includes("://") ? "" : `${scheme}//`}${authority.replace(/\/$/, "")}${path}`);
}

function httpUrl(text: string, base?: string): URL | undefined {
  // An empty reference would resolve to the document itself, query and all.
  const url = URL.parse(text.trim() || "/", base);
  return url && ["http:", "https:"].includes(url.protocol) ? url : undefined;
}

function pathOf(url: URL): string {
  return url.pathname.replace(/\/+$/, "");
}

function isSame(one: URL, other: URL): boolean {
  return one.origin === other.origin && pathOf(one) === pathOf(other);
}
