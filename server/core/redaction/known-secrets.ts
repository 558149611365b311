import { asUnicodeEscapes } from "@/server/platform/unicode-escapes";
import type { Span } from "./spans";

// Anything shorter protects nothing, and masking it would mangle ordinary text.
const minSecretLength = 4;
// Anything shorter may turn up inside a word or a number by chance.
const minLengthInsideWords = 12;

/** Whether the text from `start` to `end` is no part of a longer word. An escape such as `%20` or `\n` ends a word. */
function isWholeToken(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 6), start);
  return /(^|[^a-z\d]|%[\da-f]{2}|\\[nrt]|\\u[\da-f]{4})$/i.test(before) && !/[a-z\d]/i.test(text.charAt(end));
}

const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
const entities: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

function spellingsOf(secret: string): string[] {
  const [escaped, inUrl] = [inJson(secret), encodeURIComponent(secret.toWellFormed())];
  return [
    secret,
    escaped,
    // As PHP, Go and Python write JSON.
    escaped.replaceAll("/", "\\/"),
    escaped.replace(/[&<>]/g, asUnicodeEscapes),
    escaped.replace(/[^ -~]/g, asUnicodeEscapes),
    inUrl,
    inUrl.replace(/%../g, (escape) => escape.toLowerCase()),
    new URLSearchParams({ "": secret }).toString().slice(1),
    secret.replace(/[&<>"']/g, (mark) => entities[mark] as string),
  ];
}

/** Values that are secret whatever they look like, in each way that an upstream may echo them. */
export class KnownSecrets {
  private static readonly prepared = new WeakMap<string[], KnownSecrets>();
  private readonly spellings: string[];
  private readonly serialized: string[];

  constructor(
    secrets: string[],
    private readonly rule: string,
  ) {
    this.spellings = [...new Set(secrets.filter(({ length }) => length >= minSecretLength).flatMap(spellingsOf))];
    this.serialized = this.spellings.map(inJson);
  }

  /** A connection's own secrets. */
  static of(secrets: string[]): KnownSecrets {
    let known = this.prepared.get(secrets);
    if (!known) this.prepared.set(secrets, (known = new KnownSecrets(secrets, "credential")));
    return known;
  }

  get isEmpty(): boolean {
    return this.spellings.length === 0;
  }

  mayBeIn(jsonText: string): boolean {
    return this.serialized.some((spelling) => jsonText.includes(spelling));
  }

  find(text: string): Span[] {
    const spans: Span[] = [];
    for (const spelling of this.spellings) {
      for (let start = text.indexOf(spelling); start !== -1;) {
        const end = start + spelling.length;
        const counts = spelling.length >= minLengthInsideWords || isWholeToken(text, start, end);
        if (counts) spans.push({ start, end, rule: this.rule });
        start = text.indexOf(spelling, counts ? end : start + 1);
      }
    }
    return spans;
  }

  findInBytes(bytes: Buffer): Span[] {
    const spans: Span[] = [];
    for (const spelling of this.spellings.filter(({ length }) => length >= minLengthInsideWords)) {
      const length = Buffer.byteLength(spelling);
      for (let start = bytes.indexOf(spelling); start !== -1; start = bytes.indexOf(spelling, start + length))
        spans.push({ start, end: start + length, rule: this.rule });
    }
    return spans;
  }
}
