import { isJsonObject, stringifyJson, type Json } from "@/server/platform/json";
import { waitInWords } from "./retry-wait";

// Reads what an upstream says of its failure. In doubt it finds nothing: a wrong "try later" makes an agent loop.

/** The most of a body that is parsed. */
export const readBodyBytes = 16 * 1024;
/** The most of one message that is read. */
const readMessageCharacters = 1000;

/** The parts of an error that its upstream wrote to explain it. */
export interface Statement {
  messages: string[];
  /** An HTTP status that it passes on. */
  status?: number;
  waitSeconds?: number;
}

const explainingField =
  /^(errors?|(error_?)?(message|msg|code|type|description|summary)|details?|title|reason|status(_?code)?|data)$/i;
const waitField = /^retry_?after(_?seconds)?$/i;
// A number before a plural counts something, as in "returned 429 rows".
const statusInText =
  /\b(?:http(?: error| status)?|status(?: code)?|error(?: code)?|returned|responded with):? ['(]?([45]\d\d)\b(?![.,]\d| (?!status|access)[a-z]+s\b)/i;
const leadingStatus = /^([45]\d\d):? [A-Z{]/;

/** Other fields are passed over, since they may hold the request or someone's data. */
export function statementOf(body: Json | undefined): Statement {
  const statement: Statement = { messages: [] };
  let placesLeft = 100;
  function read(value: Json | undefined, field = ""): void {
    if (placesLeft-- <= 0) return;
    if (typeof value === "string") statement.messages.push(value.slice(0, readMessageCharacters));
    else if (typeof value === "number" && /^(code|status)/i.test(field) && value >= 400 && value < 600)
      statement.status ??= value;
    else if (Array.isArray(value)) for (const item of value.slice(0, 5)) read(item);
    else if (isJsonObject(value))
      for (const [name, inner] of Object.entries(value).slice(0, 50)) {
        if (explainingField.test(name)) read(inner, name);
        else if (waitField.test(name) && typeof inner === "number" && inner >= 0) statement.waitSeconds ??= inner;
      }
  }
  read(body);
  for (const message of statement.messages) statement.waitSeconds ??= waitInWords(message);
  return statement;
}

/** As MCP servers write it: "Request failed with status code 429". */
export function statusInWords({ status, messages }: Statement, sent: Json | undefined): number | undefined {
  const found = firstOwnMatch(messages, statusInText, sent) ?? firstOwnMatch(messages, leadingStatus, sent);
  return status ?? (found && Number(found[1]));
}

const spent = "(?:exceeded|reached|exhausted|hit|used up)";
const isSpent = (what: string) =>
  `${what}s?(?: has been| was| is)? ${spent}|${spent} (?:(?:your|the|a|its|current|secondary|api) ){0,3}${what}`;
const phrases = (...sources: string[]) => new RegExp(`\\b(?:${sources.join("|")})\\b`);

const throttling = phrases(
  isSpent("(?:rate ?|request )limit"),
  "rate ?limit(?:ed| error)|too many (?:concurrent )?requests(?! in (?:\\w+ )?batch)|throttled|throttling ?exception",
  "^slow down$|reduce your request rate",
);
const emptyBalance = phrases(
  "insufficient (?:quota|credits?)|(?:out of|not enough) (?:api )?credits|credit balance is too low",
  "check your plan and billing|billing hard limit|payment required(?! (?:before|for|on))",
  isSpent("credit(?: limit)?"),
);
const planCap = phrases(
  isSpent("(?:(?:daily|weekly|monthly|plan|usage|spending|free tier|free plan) ){1,2}(?:\\w+ ){0,2}(?:limit|quota)"),
);
const quota = phrases(isSpent("quota"));
/** These only tell one limit from another. */
const planHint = /\bupgrade (?:your|to|the)\b|\/pricing|\b(?:daily|monthly)\b|\bper (?:day|month)\b/;
const shortWindow = /\bper (?:\d+ )?(?:sec|min)|\b[rt]p[ms]\b/;
const storage = /\b(?:disk|storage)\b/;

/** A message with one of these is about the request, whatever else it mentions. */
const aboutTheRequest =
  /\b(?:not found|no such|no \w+ (?:found|match\w*|named|titled|called)|(?:not|n't) (?:find|exist|parse)|unknown|invalid|not (?:a )?valid|already exists|must (?:be|not))\b/i;

/** Shops, banks and mail servers have credits, quotas and daily limits of their own, which are nobody's API plan. */
const aboutTheBusiness =
  /\b(?:customer|borrower|order|invoice|recipient|mailbox|withdrawal|transfer|payout|(?:gift|this|the) card|store credit)s?\b(?! (?:support|service)| to\b)/;

/** A payment API answers 402 for a payment that it was asked to take. */
export const isDeclinedPayment = ({ messages }: Statement) =>
  messages.some((message) => /\b(?:card error|card (?:\w+ ){0,2}declined)\b/.test(plainWords(message)));

export interface Limit {
  kind: "rate_limit" | "plan_limit";
  /** A plan's window opens again by itself. A balance doesn't fill itself. */
  retryable: boolean;
}

/**
 * The limit that these words say was met. `isKnown` says that the status or headers show one, so that the words only
 * have to say which. `sent` is the call's arguments.
 */
export function limitInWords({ messages }: Statement, isKnown: boolean, sent: Json | undefined): Limit | undefined {
  const sentences = messages.map((message) => plainWords(isKnown ? message : withoutQuotes(message)));
  const says = (pattern: RegExp) => firstOwnMatch(sentences, pattern, sent, isKnown) !== undefined;

  if (!isKnown && !says(throttling) && sentences.some((sentence) => aboutTheBusiness.test(sentence))) return undefined;
  if (says(emptyBalance)) return { kind: "plan_limit", retryable: false };
  const isQuota = says(quota);
  const isCap = says(planCap);
  if (!isKnown && !says(throttling) && (!(isQuota || isCap) || says(storage))) return undefined;
  const isPlan = isCap || says(planHint) || (isQuota && !says(shortWindow));
  return { kind: isPlan ? "plan_limit" : "rate_limit", retryable: true };
}

function firstOwnMatch(messages: string[], pattern: RegExp, sent: Json | undefined, isTrusted = false) {
  const found = messages
    .filter((message) => isTrusted || !aboutTheRequest.test(message))
    .map((message) => pattern.exec(message))
    .find((match) => match !== null);
  if (!found || sent === undefined) return found;
  // Any run of spaces or `_` may stand between the words, or none.
  const echo = new RegExp(found[0].replace(/[^a-z\d]+/gi, "[^a-z\\d]{0,3}"), "i");
  return echo.test(stringifyJson(sent)) ? undefined : found;
}

/** Codes such as `rateLimitExceeded` and `RATE_LIMITED` read as their words. */
function plainWords(text: string): string {
  return text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\s_-]+/g, " ")
    .toLowerCase();
}

/** What a sentence quotes is most often the caller's own text. JSON inside a sentence is the upstream's. */
function withoutQuotes(text: string): string {
  return /\{\s*["']/.test(text) ? text : text.replace(/"[^"]*"|`[^`]*`|“[^”]*”|(?<!\w)'[^']*'/g, "…");
}
