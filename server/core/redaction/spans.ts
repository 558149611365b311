export const redactedMark = "[REDACTED]";

/** The secret part of a text. */
export interface Span {
  start: number;
  end: number;
  /** What caught it, as the report names it. */
  rule: string;
  /** The field that holds it, in JSON that the text carries. */
  key?: string;
  /** For a number in JSON: the quote that its mark needs. */
  quote?: string;
}

/** In order, with those that overlap joined. Of two that start together, the one given first names the rule. */
export function mergeSpans(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || span.start >= last.end) merged.push(span);
    else Object.assign(last, { end: Math.max(last.end, span.end), quote: last.quote ?? span.quote });
  }
  return merged;
}

/** Takes merged spans. */
export function maskSpans(text: string, spans: Span[]): string {
  let [masked, from] = ["", 0];
  for (const { start, end, quote = "" } of spans) {
    masked += text.slice(from, start) + quote + redactedMark + quote;
    from = end;
  }
  return masked + text.slice(from);
}

export const shiftSpans = (spans: Span[], offset: number): Span[] =>
  spans.map((span) => ({ ...span, start: span.start + offset, end: span.end + offset }));

/** Where a global pattern next matches, or the text's end. */
export function searchFrom(text: string, pattern: RegExp, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? text.length;
}
