import type { Translate } from "@/components/i18n/translate";
import {
  ExactNumber,
  isJsonObject,
  parseJson,
  stringifyJson,
  type Json,
  type JsonObject,
} from "@/server/platform/json";
import type { Property, SchemaShape } from "./schema-shape";

/** What is typed in each field. An empty field is left out of the call. */
export type ArgumentTexts = ReadonlyMap<string, string>;

/** Whether a text stands for a value that comes later, and so fits a field of any type. */
export type IsReference = (text: string) => boolean;

/** Worded only when it is shown, since a draft is also read where there is no `t`. */
type Problem = (t: Translate) => string;

export const choicesOf = ({ choices, types }: SchemaShape): Json[] =>
  choices.length === 0 && types.join() === "boolean" ? [true, false] : choices;

/** Every control but `text` holds JSON, so that a number keeps its digits. */
export function controlOf(shape: SchemaShape): "choice" | "text" | "number" | "json" {
  if (choicesOf(shape).length > 0) return "choice";
  const { types } = shape;
  const others = types.filter((type) => type !== "integer" && type !== "number");
  // "A string or a number" is typed as text. The JSON view can send the number.
  if (others.join() === "string") return "text";
  return types.length > 0 && others.length === 0 ? "number" : "json";
}

const isNumber = (value: Json | undefined) => typeof value === "number" || value instanceof ExactNumber;

function tryParse(text: string): { value?: Json; problem?: string } {
  try {
    return { value: parseJson(text.trim()) };
  } catch (error) {
    return { problem: (error as Error).message };
  }
}

export function readFields(fields: Property[], texts: ArgumentTexts, isReference?: IsReference) {
  const entries: [string, Json][] = [];
  const problems = new Map<string, Problem>();
  for (const { name, shape } of fields) {
    const [text = "", control] = [texts.get(name), controlOf(shape)];
    if (control === "text" ? text === "" : text.trim() === "") continue;
    if (control !== "text" && isReference?.(text.trim())) {
      entries.push([name, text.trim()]);
      continue;
    }
    const { value, problem = "" } = control === "text" ? { value: text, problem: undefined } : tryParse(text);
    if (control === "number" && !isNumber(value)) problems.set(name, (t) => t("Must be a number, such as 42 or -0.5."));
    else if (value === undefined)
      problems.set(name, (t) => t("Must be JSON, with text in double quotes. {problem}", { problem }));
    else entries.push([name, value]);
  }
  return { args: Object.fromEntries<Json>(entries), problems };
}

function readJson(text: string): { args: JsonObject } | { problem: Problem } {
  const { value, problem } = tryParse(text.trim() || "{}");
  if (problem) return { problem: (t) => t("This is not JSON. {problem}", { problem }) };
  return isJsonObject(value)
    ? { args: value }
    : { problem: (t) => t("The arguments must be one object, between {open} and {close}.", { open: "{", close: "}" }) };
}

function textOf(shape: SchemaShape, value: Json): string | undefined {
  const json = stringifyJson(value);
  switch (controlOf(shape)) {
    case "text":
      // A text box turns every line end into a line feed.
      return typeof value === "string" && value !== "" && !value.includes("\r") ? value : undefined;
    case "number":
      return isNumber(value) ? json : undefined;
    case "choice":
      return choicesOf(shape).some((choice) => stringifyJson(choice) === json) ? json : undefined;
    case "json":
      return stringifyJson(value, 2);
  }
}

/** The fields that stand for exactly these arguments, or else the first argument that no field can hold. */
export function toTexts(
  fields: Property[],
  args: JsonObject,
  isReference?: IsReference,
): { texts: ArgumentTexts } | { problem: Problem } {
  const texts = new Map<string, string>();
  for (const [name, value] of Object.entries(args)) {
    const field = fields.find((one) => one.name === name);
    const text = field && (typeof value === "string" && isReference?.(value) ? value : textOf(field.shape, value));
    if (text === undefined)
      return { problem: (t) => t("The form can't hold this `{name}`. Stay with JSON, or take that out.", { name }) };
    texts.set(name, text);
  }
  return { texts };
}

/** Arguments as they are being typed. Those that came from elsewhere are JSON until a form can hold them. */
export type ArgumentDraft = { json: string; prefersForm?: true } | { fields: Property[]; texts: ArgumentTexts };

export const draftOf = (args: JsonObject = {}): ArgumentDraft => ({ json: stringifyJson(args, 2), prefersForm: true });

export interface ArgumentProblems {
  fields: ReadonlyMap<string, string>;
  /** What belongs to no one field. */
  whole?: string;
}

/** It checks only that what is typed can be read. Whether the tool takes it is the server's to say. */
export function readDraft(
  draft: ArgumentDraft,
  isReference?: IsReference,
): { args: JsonObject; problems?: undefined } | { args?: undefined; problems: (t: Translate) => ArgumentProblems } {
  if ("json" in draft) {
    const read = readJson(draft.json);
    return "args" in read ? read : { problems: (t) => ({ fields: new Map(), whole: read.problem(t) }) };
  }
  const { args, problems } = readFields(draft.fields, draft.texts, isReference);
  if (problems.size === 0) return { args };
  return { problems: (t) => ({ fields: new Map([...problems].map(([name, problem]) => [name, problem(t)])) }) };
}

/** Where a reference goes when it is picked for a box of JSON: in quotes, unless the cursor is in a string already. */
export function asJsonAt(before: string, reference: string): string {
  const quoteCount = before.replace(/\\./g, "").split('"').length - 1;
  const quoted = JSON.stringify(reference);
  return quoteCount % 2 === 1 ? quoted.slice(1, -1) : quoted;
}
