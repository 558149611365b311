import { isDeepStrictEqual } from "node:util";

/**
 * A schema in the few keywords that every client takes. Each keyword follows from the full schema, so leaving one out
 * can only let more through. `properties` and `additionalProperties` hold as a pair.
 */
export interface Outline {
  type?: string[];
  notes: string[];
  enum?: Scalar[];
  /** Keywords that say the same in any company, such as `minimum` and `default`. */
  keywords: Record<string, unknown>;
  properties?: Map<string, Outline>;
  required?: string[];
  additionalProperties?: Outline | false;
  items?: Outline;
  anyOf?: Outline[];
}

export type Scalar = string | number | boolean | null;

export const anything: Outline = Object.freeze({ notes: [], keywords: {} });

// Repeats are only clutter, so a long choice is not searched for all of them.
const maxCompared = 8;

const unique = <T>(values: T[]): T[] => [...new Set(values)];

export function isAnything({ notes: _notes, keywords, ...rest }: Outline): boolean {
  return Object.keys(keywords).length === 0 && Object.values(rest).every((part: unknown) => part === undefined);
}

function combined<T>(a: T | undefined, b: T | undefined, combine: (a: T, b: T) => T): T | undefined {
  return a === undefined ? b : b === undefined ? a : combine(a, b);
}

/** What both lists allow. If that is nothing, the first stays, since clients refuse an empty one. */
function shared<T>(a: T[], b: T[]): T[] {
  const allowed = new Set(b);
  const common = a.filter((value) => allowed.has(value));
  return common.length > 0 ? common : a;
}

const withIntegers = (types: string[]) => (types.includes("number") ? unique([...types, "integer"]) : types);

/** An outline of the values that meet both. */
export function both(a: Outline, b: Outline): Outline {
  const type = combined(a.type, b.type, (one, other) => shared(withIntegers(one), withIntegers(other)));
  const keywords = { ...b.keywords, ...a.keywords };
  for (const [name, bound] of Object.entries(b.keywords)) {
    const tighter = /^(exclusiveM|m)in/.test(name) ? Math.max : /^(exclusiveM|m)ax/.test(name) ? Math.min : undefined;
    if (tighter) keywords[name] = tighter(bound as number, keywords[name] as number);
  }
  // A choice that allows anything is only a hint, which a known type makes needless.
  const [choice, otherChoice] = [a.anyOf, b.anyOf].filter(
    (branches) => branches && !(type && branches.some(isAnything)),
  );
  const outline: Outline = {
    type: type?.includes("number") ? type.filter((name) => name !== "integer") : type,
    notes: unique([...a.notes, ...b.notes]),
    enum: combined(a.enum, b.enum, shared),
    keywords,
    properties: combined(a.properties, b.properties, (one, other) => {
      const merged = new Map(one);
      for (const [name, property] of other) merged.set(name, combined(one.get(name), property, both) ?? property);
      return merged;
    }),
    required: combined(a.required, b.required, (one, other) => unique([...one, ...other])),
    additionalProperties: b.additionalProperties === false ? false : (a.additionalProperties ?? b.additionalProperties),
    items: combined(a.items, b.items, both),
    anyOf: choice,
  };
  return otherChoice ? both(outline, asOneObject(otherChoice)) : outline;
}

/** An outline of the values that meet at least one. */
export function either(branches: Outline[]): Outline {
  const flat = branches.flatMap((branch) =>
    branch.anyOf && isAnything({ ...branch, anyOf: undefined }) ? branch.anyOf : branch,
  );
  const distinct = flat.filter(
    (branch, index) =>
      !flat.slice(Math.max(0, index - maxCompared), index).some((earlier) => isDeepStrictEqual(earlier, branch)),
  );
  const notes = unique(branches.flatMap((branch) => (flat.includes(branch) ? [] : branch.notes)));
  const [only = anything] = distinct;
  if (distinct.length <= 1 || distinct.every(isAnything)) return { ...only, notes: unique([...notes, ...only.notes]) };
  return { ...anything, notes, anyOf: distinct };
}

/** What a choice says of an object, with no choice left at its top. */
export function asOneObject(choice: Outline[]): Outline {
  const branches = choice.map(withoutChoice).filter(({ type }) => type?.includes("object") ?? true);
  const names = unique(branches.flatMap(({ properties }) => [...(properties?.keys() ?? [])]));
  const variantsOf = (name: string) =>
    branches
      .map((one) => one.properties?.get(name) ?? one.additionalProperties ?? anything)
      .filter((one) => one !== false);
  const isClosed = branches.length > 0 && branches.every(({ additionalProperties }) => additionalProperties === false);
  const required = branches[0]?.required?.filter((name) => branches.every((one) => one.required?.includes(name)));
  return {
    ...anything,
    properties: names.length > 0 ? new Map(names.map((name) => [name, either(unique(variantsOf(name)))])) : undefined,
    required,
    additionalProperties: isClosed ? false : undefined,
  };
}

export function withoutChoice({ anyOf, ...rest }: Outline): Outline {
  return anyOf ? both(rest, asOneObject(anyOf)) : rest;
}
