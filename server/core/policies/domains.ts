import { normalizeDomain, parseAddresses, type ParsingBudget } from "@/server/platform/addresses";

/** An allowed domain as people type it: any case, with spaces, a leading `@` or `*.`, or in its own script. */
export function normalizeDomainEntry(text: string): string | undefined {
  const [, wildcard = "", name = ""] = /^@?(\*\.)?(.*)$/s.exec(text.trim()) ?? [];
  const domain = normalizeDomain(name);
  return domain && wildcard + domain;
}

/** `*.example.com` covers subdomains at any depth, and not `example.com` itself. */
export function coversDomain(entries: ReadonlySet<string>, domain: string): boolean {
  if (entries.has(domain)) return true;
  for (let dot = domain.indexOf("."); dot !== -1; dot = domain.indexOf(".", dot + 1)) {
    if (entries.has(`*${domain.slice(dot)}`)) return true;
  }
  return false;
}

const startsAsUrl = /^ {0,9}[a-z][a-z\d+.-]{0,30}:\/\//i;
const urlSeparator = /[,;]? +|[,;|](?=[a-z][a-z\d+.-]{0,30}:\/\/)/i;
const maxUrlListLength = 65_536;

/** The domain of every address or URL in a text, or nothing if any part can't be read. */
export function domainsIn(text: string, budget: ParsingBudget): string[] | undefined {
  if (!startsAsUrl.test(text)) {
    const list = /^mailto:[^?%]*$/i.test(text) ? text.slice("mailto:".length) : text;
    return parseAddresses(list, budget)?.map(({ domain }) => domain);
  }
  if (text.length > maxUrlListLength) return undefined;
  const domains = text.split(urlSeparator).filter(Boolean).flatMap(domainsOfUrl);
  return domains.every((domain) => domain !== undefined) ? domains : undefined;
}

// Only a form in which every URL parser finds the same host.
const unambiguousUrl =
  /^(?:https?|wss?|s?ftps?|ssh|git):\/\/(?:[\w.~%:+-]*@)?([^\s/?#@:\\]+)(?::\d{1,5})?([/?#][^\s\p{Cc}\\]*)?$/iu;
const handleOrVersion = /^(?:[\w-]*|v?[\d.]+)$/;

function domainsOfUrl(text: string): (string | undefined)[] {
  const [, host, rest = ""] = unambiguousUrl.exec(text) ?? [];
  if (!host || !URL.canParse(text)) return [undefined];
  // A mail parser reads `https://example.com/@other.org` as an address at other.org.
  const afterSigns = Array.from(rest.matchAll(/@([^/?#&,;@]*)/g), ([, name = ""]) => name);
  const hosts = [host, new URL(text).hostname, ...afterSigns.filter((name) => !handleOrVersion.test(name))];
  return hosts.map(normalizeDomain);
}
