/** The step `[]`: every element of a list. */
export const eachItem = Symbol("[]");
export type Step = string | typeof eachItem;
export type FieldPath = readonly Step[];

/** Reads `message.to` or `items[].id`. A backslash makes the next character part of a name. */
export function parsePath(field: string): FieldPath {
  return Array.from(field.matchAll(/\[\]|(?:\\.|(?!\[\])[^.])+/gs), ([token]) =>
    token === "[]" ? eachItem : token.replace(/\\(.)/gs, "$1"),
  );
}

export function writePath(path: FieldPath): string {
  const escape = (name: string) => name.replace(/[\\.]|\[(?=\])/g, "\\$&");
  return path.map((step, index) => (step === eachItem ? "[]" : (index > 0 ? "." : "") + escape(step))).join("");
}

/** Whether `inner` is `outer` or lies inside it. */
export function contains(outer: FieldPath, inner: FieldPath): boolean {
  return outer.every((step, index) => step === inner[index]);
}

export function overlaps(a: FieldPath, b: FieldPath): boolean {
  return contains(a, b) || contains(b, a);
}

/** An omitted list has no elements, so a path that still has a `[]` ahead ends there. */
export function entersList(path: FieldPath, from = 0): boolean {
  return path.includes(eachItem, from);
}
