// Schemes that a browser runs, reads or hands to a general program. Any other is taken to be an app's own.
const unsafeSchemes =
  /^(javascript|vbscript|data|blob|about|file|filesystem|jar|view-source|content|intent|s?ftps?|wss?|smb|ssh|telnet|ldaps?|mailto|tel|sms|chrome|edge|resource|search-ms|ms-.*|microsoft-edge):$/;

export const isLoopback = ({ hostname }: URL) => /^(localhost|\[::1\]|127(\.\d+){3})$/.test(hostname);

const isWeb = ({ protocol }: URL) => protocol === "https:" || protocol === "http:";

/** Why nobody may be sent there, as the end of a sentence. */
export function findRedirectFault(text: string): string | undefined {
  const url = /^[\x21-\x7e]+$/.test(text) ? URL.parse(text) : null;
  if (!url) return "is no absolute address, or has characters that need encoding";
  if (text.includes("#")) return "has a fragment";
  if (url.username || url.password) return "has a user name";
  // One letter is a drive.
  if (unsafeSchemes.test(url.protocol) || url.protocol.length < 3) return `uses the scheme ${url.protocol}`;
  if (url.protocol === "http:" && !isLoopback(url)) return "must use https, unless its host is localhost or 127.0.0.1";
  return undefined;
}

/** Exactly, but for the port on a loopback host, where a program takes whichever one is free (RFC 8252). */
export function matchesRedirect(registered: string, given: string): boolean {
  if (findRedirectFault(given)) return false;
  const withoutPort = (text: string) => Object.assign(new URL(text), { port: "" }).href;
  return given === registered || (placeOf(given).kind === "loopback" && withoutPort(given) === withoutPort(registered));
}

/** Where an address leads, for a person to judge. */
export function placeOf(redirectUri: string) {
  const url = new URL(redirectUri);
  if (!isWeb(url)) return { kind: "app" as const, name: url.host ? `${url.protocol}//${url.host}` : url.protocol };
  return { kind: isLoopback(url) ? ("loopback" as const) : ("web" as const), name: url.host };
}

export interface ReturnAddress {
  redirectUri: string;
  state?: string;
  issuer: string;
}

/** Every answer names its issuer, so that a client of several servers can't be led to mix them up (RFC 9207). */
export function answerUrl({ redirectUri, state, issuer }: ReturnAddress, answer: Record<string, string>): string {
  const url = new URL(redirectUri);
  const added = new URLSearchParams({ ...answer, ...(state && { state }), iss: issuer });
  url.search += (url.search && "&") + added.toString();
  return url.href;
}
