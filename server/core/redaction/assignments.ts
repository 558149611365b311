import { looksRandom } from "@/server/providers/secret-values";
import { kindInSentence, kindOfName, marksSecret, nameHints, type Kind } from "./names";
import { redactedMark, searchFrom, shiftSpans, type Span } from "./spans";
import { findByName, isOpaque, isStandIn, looksMachineMade, repeatsName, scheme } from "./values";

// A name and its value in running text: `.env` and YAML lines, queries, connection strings, headers, options, XML,
// and pieces of JSON. The same shapes are common in source code, where the value is an expression and must stay.

const rule = "assignment";
const quoteMark = "\\\\{0,15}[\"'`]";
const separators = [
  `,?\\s{1,40}["']?value["']?[:=] ?`,
  "[ \\t]{0,40}(?::=|=>|=(?!=)|:(?!:|//))(?:\\*\\*(?= ))?[ \\t]{0,40}",
  ">",
  " (?<=--[\\w-]{1,40} )",
  " (?<=password )(?=')",
  " {1,40}\\| {1,40}",
  `(?<=["']), ?(?=["'])`,
  " (?:is|(?:was |has been )?(?:created|generated)|you asked for):? ",
];
const assignment = new RegExp(
  `((?:${nameHints.join("|")})[\\w-]{0,24})(${quoteMark})?\\]?(${separators.join("|")})(${quoteMark})?`,
  "gi",
);
const nameStart = /(?:(?<=\\)[nrt]|(?<=\\)u[\da-f]{4})?([\w.-]*)$/;

/** A value this long is not read again for the names inside it, which keeps the search linear. */
const maxReread = 200;

interface Assignment {
  name: string;
  kind: Kind;
  /** The few characters before the name. */
  before: string;
  nameQuote?: string;
  separator: string;
  /** Where the value starts. */
  start: number;
}

/** How far the value reaches, and what is secret in it. */
type Reading = [end: number, spans: Span[]];

/** In a reference, such as the next page's address, a plain `token` is the cursor. */
export function findAssignments(text: string, isReference: boolean): Span[] {
  const spans: Span[] = [];
  assignment.lastIndex = 0;
  for (let match; (match = assignment.exec(text));) {
    const { 1: nameEnd = "", 2: nameQuote, 3: separator = "", 4: quote, index } = match;
    const lead = text.slice(Math.max(0, index - 60), index);
    const [whole = "", head = ""] = nameStart.exec(lead) ?? [];
    const name = head + nameEnd;
    const before = lead.slice(0, lead.length - whole.length);
    const kind = kindInSentence(before, name);
    const start = assignment.lastIndex;
    if (!kind || kind === "reference" || text.startsWith("http", start)) continue;
    if (isReference && name === "token") continue;
    // A part of a resource's name.
    if (separator === ":" && /\barn:\S*$/.test(lead)) continue;

    const found = { name, kind, before, nameQuote, separator, start };
    const [end, secrets] = quote ? readQuoted(text, found, quote) : readBare(text, found);
    for (const span of secrets) spans.push(span);
    if (secrets.length > 0 || end - start > maxReread) assignment.lastIndex = end;
  }
  return spans;
}

/** These as often stand between two words: in a sentence, a table's row, or a call's arguments. */
const looseSeparator = /^(?: (?:is|was|has|created|generated|you)\b| +\||, ?$)/i;

/** As in "the password is p@ss1234". */
function isNoWord(value: string, kind: Kind): boolean {
  if (kind === "password")
    return /^(?=.*\d)(?=.*[a-z])[^-]{7,}$/i.test(value) && !sizedType.test(value) && !kindOfName(value);
  return (marksSecret(kind) || kind === "opaque") && isOpaque(value);
}

const quoteOrLineEnd = /["'`\n]/g;
// In `ask("Password: ")` or `"token=" + token + "&"`, the quote closes a string.
const betweenStrings = /^[\s),;]|\s$|^[+.].*[+.]$/;

function readQuoted(text: string, { name, kind, before, separator, start }: Assignment, quote: string): Reading {
  const escapes = quote.length - 1;
  let end = searchFrom(text, quoteOrLineEnd, start);
  const closes = () => text.startsWith(quote, end - escapes) && text[end - escapes - 1] !== "\\";
  while (end < text.length && text[end] !== "\n" && !closes()) end = searchFrom(text, quoteOrLineEnd, end + 1);
  const value = text.slice(start, end < text.length ? end - escapes : end);
  // A text that was cut may end inside the value.
  const isValue = end < text.length ? text[end] !== "\n" : /^[\w+/=.-]+$/.test(value);
  const isChoice = /\? ["']$/.test(before);
  if (!isValue || isChoice || (value.length <= maxReread && (betweenStrings.test(value) || repeatsName(value, name))))
    return [end, []];
  const isMention = looseSeparator.test(separator) && !isNoWord(value.slice(0, maxReread), kind);
  return [end, isMention ? [] : shiftSpans(findByName(value, kind, name, rule), start)];
}

const valueEnds = {
  query: /[\s&#"'`<>\\]/g,
  element: /[<\n]/g,
  header: /["'`\r\n\\]/g,
  environment: /\s|[;&](?=[\w ]{1,30}=)/g,
  other: /[\s"'`<>\\]|[;&,](?=[\w ]{1,30}=)|,(?=["'])/g,
};

function placeOf({ name, kind, before, separator }: Assignment): keyof typeof valueEnds {
  if (separator === "=" && /(?:[?&#]|&amp;)$/.test(before)) return "query";
  if (separator === ">") return "element";
  if (kind === "cookie") return "header";
  return separator === "=" && isUpperCase(name) && /(?:^|\n|export )$/.test(before) ? "environment" : "other";
}

function readBare(text: string, found: Assignment): Reading {
  const { name, kind, before, nameQuote } = found;
  const place = placeOf(found);
  scheme.lastIndex = found.start;
  const hasScheme = kind === "authorization" && scheme.test(text);
  const start = hasScheme ? scheme.lastIndex : found.start;
  const stop = searchFrom(text, valueEnds[place], start);
  const keepsAll = place === "environment" || place === "element" || text.endsWith(redactedMark, stop);
  const trailer = keepsAll ? "" : (/[.,;:)\]}]*$/.exec(text.slice(Math.max(start, stop - 5), stop))?.[0] ?? "");
  const end = stop - trailer.length;
  const value = text.slice(start, Math.min(end, start + maxReread));
  const byName = () => shiftSpans(findByName(text.slice(start, end), kind, name, rule), start);
  const all = (isSecret: boolean): Reading => [end, isSecret && !isStandIn(value) ? [{ start, end, rule }] : []];

  if (value.startsWith(redactedMark)) return [end, []];
  if (hasScheme) return all(looksMachineMade(value, 6) && !/^[a-z_]+=$/.test(value));
  if (place === "element") return [end, before.endsWith("<") && text.startsWith("</", end) ? byName() : []];
  if (place === "query") {
    if (kind === "opaque") return all(isOpaque(value));
    if (kind === "key") return all(name.toLowerCase() === "key" && /^[\w-]{32,}$/.test(value) && !value.includes("-"));
    return all(kind === "password" || kind === "secret" || looksMachineMade(value, kind === "signature" ? 16 : 6));
  }
  if (looseSeparator.test(found.separator)) return all(isNoWord(value, kind));
  if (place === "header") return [end, value.includes("=") ? byName() : []];
  // In a piece of JSON, what has no quotes is a number or no value of its own.
  if (nameQuote && !/value/.test(found.separator)) {
    const digits = kind === "password" ? /^\d{4,}(?=$|[,}])/.exec(value)?.[0] : undefined;
    return [end, digits ? [{ start, end: start + digits.length, rule, quote: nameQuote }] : []];
  }
  return [end, isExpression(value, found, place === "environment", trailer + text.charAt(stop)) ? [] : byName()];
}

const isUpperCase = (name: string) => name === name.toUpperCase();

const callOrIndex = /^[A-Za-z_$][\w$.:?!-]*[([]/;
const memberChain = /^[A-Za-z_$@][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)+!?$/;
const namesSecret = /^[A-Za-z_][\w.]*(?:Key|Token|Secret|Password|Credentials?)[A-Z]{0,4}$/;
const sizedType = /^(?:u?int|bytes|float|base|sha|[uif])\d+[A-Za-z]*$/i;

/** Whether a value without quotes is code or prose. `after` is what follows it. */
function isExpression(value: string, { name, before, separator }: Assignment, isEnvironment: boolean, after: string) {
  const isRandom = value.split(".").some((part) => /\d/.test(part) && looksRandom(part));
  if (callOrIndex.test(value) || (memberChain.test(value) && !isRandom)) return true;
  const isSetting = separator === "=" && (isUpperCase(name) || before.endsWith(";"));
  if (isEnvironment || isSetting || (name.startsWith("--") && separator === "=")) return false;
  if (namesSecret.test(value)) return true;
  if (isRandom) return false;
  if (value.length < 6 || /^[({[!*&@|~/:$+-]/.test(value) || sizedType.test(value)) return true;
  // Neither a word nor a variable.
  if (!/^[\p{L}_-]+\d?$/u.test(value)) return false;
  if (marksSecret(kindOfName(value)) && !/^[a-z]+$/.test(value)) return true;
  if (repeatsName(value, name)) return true;
  if (/\d$/.test(value) || looksRandom(value)) return separator.includes("=") && /^[,;)]/.test(after);
  const isYamlLine = separator === ": " && /(?:^|\n)[ -]*$/.test(before) && /^[\r\n]?$/.test(after);
  const isOption = separator === "=" && /^[\s&]?$/.test(after);
  const isSentenceStart = /^[A-Z][a-z]/.test(name);
  return !(isOption || (isYamlLine && !isSentenceStart && /^[a-z-]+$/.test(value)));
}
