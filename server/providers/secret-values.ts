// Which parts of an address or a set of headers are secret. Masking any other would corrupt results that hold it.

const secretName =
  /(key|token|secret|pass(word|wd|phrase)?|pwd|auth(orization|entication)?|cookie|credentials?|session([_-]?id)?|sig(nature)?|jwt)$/i;

/** From this length on, a value can be a key. */
export const minKeyLength = 16;
const plainWords = /^[A-Z]?[a-z]{2,20}([A-Z][a-z]{2,20})*$/;
const changeOfKind = /[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g;

/** True of keys and UUIDs, and not of dates, versions, media types or words. */
export function looksRandom(value: string): boolean {
  if (value.length < minKeyLength || plainWords.test(value)) return false;
  return /[a-z\d]{16}/i.test(value) || (value.match(changeOfKind)?.length ?? 0) >= 4;
}

/** The secrets in a header or a query parameter. */
export function secretsIn(name: string, value: string): string[] {
  // One cookie of several can be echoed alone.
  const randomParts = value.split(/[\s;,]+|=(?=[^=])/).filter(looksRandom);
  return secretName.test(name) ? [withoutScheme(value), ...randomParts] : randomParts;
}

/** In "Token abc" the secret is "abc", and it can be echoed without its scheme. */
export function withoutScheme(value: string): string {
  return value.replace(/^[a-z]+ +/i, "");
}
