import { domainToASCII } from "node:url";
import emailAddresses from "email-addresses";

/** The full parser is slow, so one call may give it only so many characters. */
export interface ParsingBudget {
  characters: number;
}

export const unusualAddressCharacters = 2000;
export const newParsingBudget = (): ParsingBudget => ({ characters: unusualAddressCharacters });

export interface Address {
  /** Both in lower case, and the domain in ASCII. */
  local: string;
  domain: string;
}

/** `toLowerCase` would turn the Kelvin sign into `k`, and so one mailbox into another. */
export const lowerAscii = (text: string) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

export const writeAddress = ({ local, domain }: Address) => `${local}@${domain}`;

const asciiDomain = /^[a-z\d_-]{1,63}(?:\.[a-z\d_-]{1,63})*$/;
const maxDomainLength = 253;

/** The one spelling of a domain name, or nothing if the text is none. */
export function normalizeDomain(text: string): string | undefined {
  if (text.length > maxDomainLength) return undefined;
  const lowered = text.toLowerCase();
  if (asciiDomain.test(lowered)) return lowered;
  if (!/^[\p{L}\p{M}\p{N}._-]+$/u.test(text)) return undefined;
  const ascii = domainToASCII(text).replace(/\.$/, "");
  return asciiDomain.test(ascii) ? ascii : undefined;
}

const plainAddress = String.raw`([\w+'=-]{1,64}(?:\.[\w+'=-]{1,64}){0,16})@([A-Za-z\d-]{1,63}(?:\.[A-Za-z\d-]{1,63}){0,16})`;
const plainName = String.raw`(?:[\p{L}\d'-][\p{L}\d' -]{0,99}|"[\p{L}\d' .,-]{0,100}" ?)?`;
const plainMailbox = new RegExp(` {0,9}(?:${plainAddress}|${plainName}<${plainAddress}>) {0,9}(?:,(?!$)|$)`, "uy");

/** Every address in a list as mail headers write it, or nothing if any part is in doubt. */
export function parseAddresses(text: string, budget: ParsingBudget): Address[] | undefined {
  const addresses: Address[] = [];
  plainMailbox.lastIndex = 0;
  do {
    const match = plainMailbox.exec(text);
    if (!match) return parseUnusual(text, budget);
    const [local = "", domain = ""] = match[1] ? [match[1], match[2]] : [match[3], match[4]];
    addresses.push({ local: local.toLowerCase(), domain: domain.toLowerCase() });
  } while (plainMailbox.lastIndex < text.length);
  return addresses;
}

// A line break starts another header, a backslash is read differently by each parser, and nested comments are slow.
const neverInAList = /[\p{Cc}\p{Zl}\p{Zp}\\]|\([^)]*\(/u;
// As a URL with its scheme left out, `other.org/<a@example.com>` leads to other.org.
const startsAsHost = /^ *[^\s"]*[/?#%!]/;
// Relays forward `a%b@c` and `b!a@c` to b, and in a URL the host would end at `/`, `?` or `#`.
const routesElsewhere = /[@%!/?#,;:<>\s]/;

// The parser's time grows with the square of one entry's length.
const overlongEntry = /[^@]{200}/;

function parseUnusual(text: string, budget: ParsingBudget): Address[] | undefined {
  if (!text.includes("@") || (budget.characters -= text.length) < 0) return undefined;
  if ([neverInAList, startsAsHost, overlongEntry].some((fault) => fault.test(text))) return undefined;
  const mailboxes = emailAddresses
    .parseAddressList({ input: text, rfc6532: true })
    ?.flatMap((entry) => (entry.type === "group" ? entry.addresses : [entry]));
  if (!mailboxes?.length) return undefined;
  // An address inside a name or a comment would be a recipient to a simpler parser.
  const expectedSigns = mailboxes.length + mailboxes.filter(({ name, address }) => name === address).length;
  if (text.normalize("NFKC").split("@").length - 1 !== expectedSigns) return undefined;

  const addresses: Address[] = [];
  for (const mailbox of mailboxes) {
    const domain = normalizeDomain(mailbox.domain);
    if (!domain || routesElsewhere.test(mailbox.local)) return undefined;
    addresses.push({ local: lowerAscii(mailbox.local), domain });
  }
  return addresses;
}

/** For a value in a policy. Space around it marks it as ordinary text. */
export function configuredAddresses(value: unknown): Address[] | undefined {
  return typeof value === "string" && value === value.trim() ? parseAddresses(value, newParsingBudget()) : undefined;
}
