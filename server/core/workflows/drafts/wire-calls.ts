import { ExactNumber, isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { mapInTurns } from "@/server/platform/pacing";
import { writeResultPath, type Place } from "@/server/platform/result-path";
import { redactedMark } from "../../redaction/redaction";
import { workflowLimits } from "../limits";
import { escapeText, writeReference } from "../wiring/references";

export interface LoggedCall {
  args: JsonObject;
  /** Absent if it failed, or its result wasn't stored. */
  result?: Json;
}

interface WiredArgument {
  step: number;
  argument: string;
  /** `wired` reads an earlier result. `redacted` was masked in the log, and reads a new input. */
  kind: "wired" | "redacted";
  reference: string;
}

interface Source {
  step: number;
  path: Place;
}

/** The same for the values that are equal, and nothing for those that say nothing of where they came from. */
function keyOf(value: Json): string | undefined {
  if (typeof value === "string") return value.trim() && !value.includes(redactedMark) ? `"${value}` : undefined;
  return typeof value === "number" || value instanceof ExactNumber ? String(value) : undefined;
}

const nameOf = (path: Place) => path.findLast((key) => typeof key === "string") ?? "";
const wordsOf = (path: Place) =>
  nameOf(path)
    .replace(/(?<=[a-z])(?=[A-Z])/g, "_")
    .toLowerCase()
    .split(/[^a-z0-9]+/);

const lastWordOf = (path: Place) => wordsOf(path).at(-1) ?? "";

/** The last words of the arguments that a field is named like: `issue_number` for `number`, `channel` for `channel.id`. */
function namesakesOf(path: Place): string[] {
  const word = lastWordOf(path);
  return word === "id" ? [word, lastWordOf(path.slice(0, -1))] : [word];
}

/** A short value such as 1 or "open" is equal to many by chance. */
const isDistinctive = (value: Json) => stringifyJson(value).length >= (typeof value === "string" ? 10 : 5);

/** The calls' arguments as steps', where a value that an earlier call returned is a reference to it. */
export async function wireCalls(calls: LoggedCall[]) {
  // The first place of each value: by its key, and by a namesake's word and its key.
  const sources = new Map<string, Source>();
  const wired: WiredArgument[] = [];
  const inputNames: string[] = [];
  // A result that only echoes what a person typed is not where that value came from.
  const typed = new Set<string>();

  function remember(value: Json, step: number, path: Place): void {
    if (Array.isArray(value) || isJsonObject(value)) {
      const members = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
      for (const [key, item] of members) remember(item, step, [...path, key]);
      return;
    }
    const key = keyOf(value);
    if (key === undefined || typed.has(key)) return;
    for (const name of [key, ...namesakesOf(path).map((word) => `${word} ${key}`)])
      if (!sources.has(name)) sources.set(name, { step, path });
  }

  function newInput(place: Place): string {
    const base = nameOf(place).replace(/\W+/g, "_").slice(0, 60) || "value";
    let name = base;
    for (let count = 2; inputNames.includes(name); count++) name = `${base}_${count}`;
    inputNames.push(name);
    return writeReference({ path: [name] });
  }

  function findSource(value: Json, place: Place): string | undefined {
    const key = keyOf(value);
    if (key === undefined) return undefined;
    const source = sources.get(`${lastWordOf(place)} ${key}`) ?? (isDistinctive(value) ? sources.get(key) : undefined);
    const reference = source && writeReference(source);
    return reference && reference.length <= workflowLimits.referenceChars ? reference : undefined;
  }

  function wire(value: Json, step: number, place: Place): Json {
    if (Array.isArray(value)) return value.map((item, index) => wire(item, step, [...place, index]));
    if (isJsonObject(value)) {
      const members = Object.entries(value).map(([key, item]) => [escapeText(key), wire(item, step, [...place, key])]);
      return Object.fromEntries(members) as JsonObject;
    }
    const isMasked = typeof value === "string" && value.includes(redactedMark);
    const reference = isMasked ? newInput(place) : findSource(value, place);
    if (reference)
      wired.push({ step, argument: writeResultPath(place), kind: isMasked ? "redacted" : "wired", reference });
    else if (typeof value === "string") typed.add(`"${value}`);
    return reference ?? (typeof value === "string" ? escapeText(value) : value);
  }

  const steps = await mapInTurns(calls, ({ args, result }, index) => {
    const wiredArgs = wire(args, index + 1, []) as JsonObject;
    if (result !== undefined) remember(result, index + 1, []);
    return wiredArgs;
  });
  return { steps, wired, inputNames };
}
