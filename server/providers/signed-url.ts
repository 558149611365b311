import type { UpstreamTarget } from "./provider";

/** Many servers read `KEY` and `key[]` as `key`. */
export function looseName(name: string): string {
  return name.replace(/\[.*/s, "").trim().toLowerCase();
}

export function namesIn(query: string | Record<string, string> | undefined): string[] {
  return [...new URLSearchParams(query).keys()].map(looseName);
}

/** The address with the credential's parameters, in place of any of their names. The rest stays as it was written. */
export function signedUrl({ url, credential }: UpstreamTarget): URL {
  const secretNames = namesIn(credential.query);
  const kept = url.search
    .slice(1)
    .split("&")
    .filter((pair) => pair && !namesIn(pair).some((name) => secretNames.includes(name)));
  const added = Object.entries(credential.query).map((pair) => pair.map(encodeURIComponent).join("="));
  return Object.assign(new URL(url), { search: [...kept, ...added].join("&") });
}
