import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { describeShape, readPath, writeResultPath } from "@/server/platform/result-path";
import type { DeclaredInput, Step } from "../workflow";
import {
  isReference,
  parseText,
  referencesIn,
  soleReference,
  visitWired,
  writeReference,
  type Reference,
} from "./references";

export interface Sources {
  inputs: JsonObject;
  /** The first step's result is the first item. Only those in `stepsReferredTo` are read. */
  results: readonly (Json | undefined)[];
  /** An argument that is exactly an optional input is left out when the run lacks that input. */
  declared?: readonly DeclaredInput[];
}

const rootOf = ({ step }: Reference, { inputs, results }: Sources) => (step === undefined ? inputs : results[step - 1]);

function unresolved(reference: Reference, sources: Sources): ToolgateError {
  const { step, path } = reference;
  const root = rootOf(reference, sources);
  let reached = 0;
  while (reached < path.length && readPath(root, path.slice(0, reached + 1)) !== undefined) reached++;
  const source = step === undefined ? "the run's inputs" : `the result of step ${step}`;
  const where = reached > 0 ? `\`${writeResultPath(path.slice(0, reached))}\` in ${source}` : source;
  const found = readPath(root, path.slice(0, reached));
  const cause =
    step === undefined && reached === 0
      ? `the run has no input \`${String(path[0])}\`. Give it in \`inputs\``
      : `${where} is ${found === undefined ? "missing" : found === null ? "null" : describeShape(found)}. Mend the reference`;
  const text = writeReference(reference);
  return new ToolgateError("INVALID_ARGUMENTS", `\`${text}\` has no value, so the step was not sent: ${cause}.`, {
    reason: "unresolved_reference",
    reference: text,
  });
}

function isLeftOut({ step, path: [name] }: Reference, { inputs, declared }: Sources): boolean {
  if (step !== undefined || typeof name !== "string" || Object.hasOwn(inputs, name)) return false;
  return declared?.some((input) => input.name === name && !input.required) ?? false;
}

/**
 * A step's arguments with their references replaced. What a reference brings is never read for references itself.
 * Throws `INVALID_ARGUMENTS` for one that has no value, and `TOO_LARGE` past the limit of a call's request.
 */
export function resolveArguments(args: JsonObject, sources: Sources): JsonObject {
  let chars = 0;
  function read(reference: Reference): { value: Json; text: string } {
    const value = readPath(rootOf(reference, sources), reference.path);
    if (value === undefined) throw unresolved(reference, sources);
    const text = typeof value === "string" ? value : stringifyJson(value);
    chars += text.length;
    if (chars <= limits.requestBytes) return { value, text };
    const most = limits.requestBytes.toLocaleString("en");
    throw new ToolgateError("TOO_LARGE", `The step's references bring over ${most} characters. Refer to less.`);
  }

  function resolveText(text: string, isMember: boolean): Json | undefined {
    if (!text.includes("{{")) return text;
    const parts = parseText(text);
    const sole = soleReference(parts);
    if (sole) return isMember && isLeftOut(sole, sources) ? undefined : read(sole).value;
    return parts.map((part) => (isReference(part) ? read(part).text : part)).join("");
  }

  function resolve(value: Json, isMember = false): Json | undefined {
    if (typeof value === "string") return resolveText(value, isMember);
    if (Array.isArray(value)) return value.map((item) => resolve(item) as Json);
    if (!isJsonObject(value)) return value;
    const members = Object.entries(value).map(([key, item]) => [resolveText(key, false), resolve(item, true)]);
    return Object.fromEntries(members.filter(([, item]) => item !== undefined)) as JsonObject;
  }
  return resolve(args) as JsonObject;
}

/** The numbers of the steps whose results a later step reads. */
export function stepsReferredTo(steps: readonly Step[]): Set<number> {
  return new Set(steps.flatMap((step) => referencesIn(step.arguments).flatMap((reference) => reference.step ?? [])));
}

/** The first step that these inputs leave unresolved. Failing it at once spares the writes before it. */
export function findUnresolvedInput(
  steps: readonly Step[],
  { inputs, declared }: Omit<Sources, "results">,
): { stepNumber: number; error: ToolgateError } | undefined {
  const sources = { inputs, declared, results: [] };
  for (const [index, step] of steps.entries()) {
    let missing: Reference | undefined;
    visitWired(step.arguments, (text, place) => {
      const parts = parseText(text);
      const sole = typeof place.at(-1) === "string" && soleReference(parts);
      if (sole && isLeftOut(sole, sources)) return;
      missing ??= parts.filter(isReference).find((one) => !one.step && readPath(inputs, one.path) === undefined);
    });
    if (missing) return { stepNumber: index + 1, error: unresolved(missing, sources) };
  }
  return undefined;
}
