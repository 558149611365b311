import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { eachItem, type Place, type ResultPath } from "@/server/platform/result-path";
import { findAssignments } from "./assignments";
import { locateFindings, readCarriedJson, type Finding } from "./carried-json";
import { kindOfItem, kindOfMember } from "./context";
import { findFormats, findKeys } from "./formats";
import { mayHoldSecret } from "./hints";
import type { KnownSecrets } from "./known-secrets";
import { isNeverRecorded, type Kind } from "./names";
import { maskSpans, mergeSpans, redactedMark, type Span } from "./spans";
import { findByName } from "./values";

/** Levels of JSON in strings in JSON. Deeper ones are read as text. */
const maxCarriedLevels = 8;
/** No rule finds anything in a shorter text. */
const minTextLength = 8;
const minKeyLength = 20;
const [minFileLength, notBase64] = [1000, /[^\w+/=-]/];

const noSpans: Span[] = [];

export interface Search {
  /** Masked everywhere. */
  known: KnownSecrets[];
  /** Whether to look for others, by name and by form. */
  usesRules: boolean;
  /** Where the rules don't look. */
  exempt?: ResultPath[];
  /** All that is there is secret. */
  minted?: ResultPath;
  /** For what a caller gets: keeps a harmless value under a telling name, and calls this. A record keeps none. */
  onSpared?: () => void;
}

/** `place` changes once this returns. */
export type OnFinding = (place: Place, spans: Span[]) => void;

/** Walks a value, and answers it masked. What holds no secret is not copied. */
export class Redactor {
  private readonly place: (string | number)[] = [];

  constructor(
    private readonly search: Search,
    private readonly onFinding: OnFinding,
    private readonly level = 0,
  ) {}

  /** `name` is that of the nearest field. */
  mask(value: Json, kind?: Kind, name = ""): Json {
    if (value === null || typeof value === "boolean") return value;
    if (Array.isArray(value)) return this.maskList(value, kind, name);
    if (isJsonObject(value)) return this.maskObject(value, kind);
    const isText = typeof value === "string";
    if (!isText && kind !== "password" && this.search.known.length === 0 && !this.search.minted) return value;
    const text = String(value);
    const spans = isText ? this.findInText(text, kind, name) : this.findInNumber(text, kind);
    if (spans.length === 0) return value;
    this.onFinding(this.place, spans);
    return maskSpans(text, spans);
  }

  private maskList(list: Json[], kind: Kind | undefined, name: string): Json[] {
    const isPair = list.length === 2 && typeof this.place.at(-1) === "number";
    let masked = list;
    for (let index = 0; index < list.length; index++) {
      const item = list[index] as Json;
      this.place.push(index);
      const result = this.mask(item, index > 0 ? (kindOfItem(list, index, isPair) ?? kind) : kind, name);
      this.place.pop();
      if (result !== item) (masked === list ? (masked = [...list]) : masked)[index] = result;
    }
    return masked;
  }

  private maskObject(object: JsonObject, kind: Kind | undefined): JsonObject {
    const keys = Object.keys(object);
    let entries: Map<string, Json> | undefined;
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index] as string;
      const member = object[key] as Json;
      // The keys of carried JSON are masked with its text.
      const keySpans = this.level === 0 ? this.findUnnamed(key) : noSpans;
      let shownKey = keySpans.length > 0 ? maskSpans(key, mergeSpans(keySpans)) : key;
      if (shownKey !== key && (entries?.has(shownKey) || Object.hasOwn(object, shownKey))) shownKey += ` ${index + 1}`;
      this.place.push(shownKey);
      if (shownKey !== key) this.onFinding(this.place, mergeSpans(keySpans));
      const result = this.mask(member, kindOfMember(object, key, kind), key);
      this.place.pop();
      if (!entries && (result !== member || shownKey !== key))
        entries = new Map(keys.slice(0, index).map((earlier) => [earlier, object[earlier] as Json]));
      entries?.set(shownKey, result);
    }
    return entries ? Object.fromEntries(entries) : object;
  }

  private findInNumber(digits: string, kind: Kind | undefined): Span[] {
    const whole = (rule: string) => [{ start: 0, end: digits.length, rule }];
    if (this.isAt(this.search.minted)) return whole("minted");
    const known = this.findKnown(digits).find(({ start, end }) => end - start === digits.length);
    if (known) return [known];
    return kind === "password" && digits.length >= 4 && this.usesRules() ? whole("field_name") : noSpans;
  }

  private findInText(text: string, kind: Kind | undefined, name: string): Span[] {
    if (text && this.isAt(this.search.minted)) return [{ start: 0, end: text.length, rule: "minted" }];
    const known = this.findKnown(text);
    if (!this.usesRules()) return mergeSpans(known);
    const named = kind ? this.findNamed(text, kind, name) : noSpans;
    const isWhollySecret = named[0]?.start === 0;
    const hasHint = !isWhollySecret && text.length >= minTextLength && (known.length > 0 || mayHoldSecret(text));
    if (!hasHint && known.length + named.length === 0) return noSpans;
    return mergeSpans(known.concat(named, hasHint ? this.findByForm(text, kind === "reference") : noSpans));
  }

  private findNamed(text: string, kind: Kind, name: string): Span[] {
    const spans = findByName(text, kind, name, "field_name");
    const isMaskedToEnd = spans.at(-1)?.end === text.length || text.endsWith(redactedMark);
    if (!text || isMaskedToEnd || !isNeverRecorded(kind, name)) return spans;
    if (!this.search.onSpared) return [{ start: 0, end: text.length, rule: "field_name" }];
    this.search.onSpared();
    return spans;
  }

  private findByForm(text: string, isReference: boolean): Span[] {
    // A file in base64 spells every short prefix sooner or later, so only its start counts.
    if (text.length >= minFileLength && !notBase64.test(text) && !text.slice(0, -2).includes("=")) {
      const [first] = findKeys(text.slice(0, minFileLength), true);
      return first?.start === 0 ? [{ ...first, end: text.length }] : noSpans;
    }
    const carried = this.level < maxCarriedLevels ? readCarriedJson(text) : undefined;
    if (carried === undefined) return findFormats(text, isReference).concat(findAssignments(text, isReference));

    const findings: Finding[] = [];
    const collect: OnFinding = (place, spans) => {
      const key = place.findLast((step) => typeof step === "string");
      const safeKey = key && maskSpans(key, mergeSpans(this.findUnnamed(key)));
      findings.push({ place: [...place], spans: spans.map((span) => ({ ...span, key: span.key ?? safeKey })) });
    };
    const { known, onSpared } = this.search;
    const inner = new Redactor({ known, usesRules: true, onSpared }, collect, this.level + 1);
    inner.mask(carried, isReference ? "reference" : undefined);
    return (findings.length > 0 ? locateFindings(text, findings) : noSpans).concat(findKeys(text, true));
  }

  /** What is secret even as the key of an object. */
  private findUnnamed(text: string): Span[] {
    const known = this.findKnown(text);
    return text.length >= minKeyLength && this.usesRules() ? known.concat(findKeys(text, true)) : known;
  }

  private findKnown(text: string): Span[] {
    const { known } = this.search;
    return known.length === 0 ? noSpans : known.flatMap((secrets) => secrets.find(text));
  }

  private usesRules(): boolean {
    return this.search.usesRules && !this.search.exempt?.some((path) => this.isAt(path));
  }

  /** Whether the walk is at this path, or inside what is there. */
  private isAt(path: ResultPath | undefined): boolean {
    const { place } = this;
    if (!path || path.length > place.length) return false;
    return path.every((step, depth) =>
      step === eachItem ? typeof place[depth] === "number" : String(step) === String(place[depth]),
    );
  }
}
