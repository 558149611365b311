import { limits } from "@/server/platform/limits";
import { parseJson, type Json } from "@/server/platform/json";
import { readPath, type Place } from "@/server/platform/result-path";
import { searchFrom, type Span } from "./spans";

// JSON inside a string is judged as a value and edited as text, so that all else in it stays byte for byte.

/** What a text holds, if it is a JSON object, list or string. */
export function readCarriedJson(text: string): Json | undefined {
  if (!/^\s*(?:\{\s*"|\[\s*["[{]|"[{["])/.test(text) || !/["\]}]/.test(text.trimEnd().slice(-1))) return undefined;
  try {
    return parseJson(text, limits.jsonDepth);
  } catch {
    return undefined;
  }
}

/** What is secret in one string or number. */
export interface Finding {
  place: Place;
  spans: Span[];
}

/** Where these findings are in the JSON's text. */
export function locateFindings(text: string, findings: Finding[]): Span[] {
  const offsets = parseOffsets(text);
  return findings.flatMap(({ place, spans }) => {
    const at = readPath(offsets, place) as number;
    if (text[at] !== '"') return spans.map((span) => ({ ...span, start: at, end: at + span.end, quote: '"' }));
    // Walks the string as it is written, in step with the string that it stands for.
    let [written, read] = [at + 1, 0];
    const seek = (index: number) => {
      for (; read < index; read++) written += text[written] !== "\\" ? 1 : text[written + 1] === "u" ? 6 : 2;
      return written;
    };
    return spans.map((span) => {
      const quote = span.quote && JSON.stringify(span.quote).slice(1, -1);
      return { ...span, start: seek(span.start), end: seek(span.end), quote };
    });
  });
}

const [scalarStart, pastNumber, quoteOrEscape, pastSpace] = [/["\d-]/g, /[^\d.eE+-]/g, /["\\]/g, /\S/g];

/** The same value, with each string and number replaced by its offset in the text. */
function parseOffsets(text: string): Json {
  let [rewritten, from] = ["", 0];
  for (let at = searchFrom(text, scalarStart, 0); at < text.length;) {
    const end = text[at] === '"' ? stringEnd(text, at) : searchFrom(text, pastNumber, at);
    const isKey = text[searchFrom(text, pastSpace, end)] === ":";
    if (!isKey) [rewritten, from] = [`${rewritten}${text.slice(from, at)}${at}`, end];
    at = searchFrom(text, scalarStart, end);
  }
  return JSON.parse(rewritten + text.slice(from)) as Json;
}

function stringEnd(text: string, opening: number): number {
  let at = searchFrom(text, quoteOrEscape, opening + 1);
  while (text[at] === "\\") at = searchFrom(text, quoteOrEscape, at + 2);
  return at + 1;
}
