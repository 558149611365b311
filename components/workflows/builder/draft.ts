import { msg, type Message } from "@/components/i18n/message";
import { draftOf, readDraft, type ArgumentDraft } from "@/components/tools/argument-texts";
import { writeReference } from "@/server/core/workflows/wiring/references";
import type { InputType } from "@/server/core/workflows/workflow";
import { parseJson, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { looksLikeReference, referencesOf, rewire, writeRemoved } from "./rewire";

/** What the builder edits of a workflow, in the words of `create_workflow`. */
export interface Definition {
  name: string;
  description?: string;
  tags?: string[];
  execution_mode?: "template" | "instructions";
  input_schema?: { name: string; description?: string; type?: InputType; required?: boolean; default?: Json }[];
  steps?: { tool_name: string; description?: string; connection_id?: string; arguments?: JsonObject }[];
  instructions?: string;
  allowed_tools?: string[];
}

export interface StepDraft {
  /** Stays with the step when it moves. */
  key: number;
  toolName: string;
  description: string;
  connectionId: string;
  args: ArgumentDraft;
}

export interface InputDraft {
  key: number;
  name: string;
  /** The name that references use. It catches up once the new one is whole. */
  wiredName: string;
  description: string;
  type: InputType | undefined;
  required: boolean;
  /** Its default: as it was saved, until somebody types. */
  fallback: { value: Json | undefined } | { text: string };
}

/** It holds both modes, so that a look at the other one loses nothing. */
export interface Draft {
  name: string;
  description: string;
  tags: string[];
  mode: "template" | "instructions";
  inputs: InputDraft[];
  steps: StepDraft[];
  instructions: string;
  allowedTools: string[];
  nextKey: number;
}

export const modeOf = ({ execution_mode, instructions, steps }: Definition) =>
  execution_mode ?? (instructions && !steps?.length ? "instructions" : "template");

export function toDraft(definition: Definition): Draft {
  const { steps = [], input_schema: inputs = [], instructions = "" } = definition;
  return {
    name: definition.name,
    description: definition.description ?? "",
    tags: definition.tags ?? [],
    mode: modeOf(definition),
    inputs: inputs.map(({ name, description = "", type, required = true, default: value }, key) => ({
      ...{ key, name, wiredName: name, description, type, required },
      fallback: { value },
    })),
    steps: steps.map((step, key) => ({
      key,
      toolName: step.tool_name,
      description: step.description ?? "",
      connectionId: step.connection_id ?? "",
      args: draftOf(step.arguments),
    })),
    instructions,
    allowedTools: definition.allowed_tools ?? [],
    nextKey: Math.max(steps.length, inputs.length),
  };
}

export function fallbackText({ type, fallback }: InputDraft): string {
  if ("text" in fallback) return fallback.text;
  if (fallback.value === undefined) return "";
  return type === "string" && typeof fallback.value === "string" ? fallback.value : stringifyJson(fallback.value);
}

export function readFallback({ type, fallback }: InputDraft): { value?: Json; problem?: Message } {
  if ("value" in fallback) return fallback;
  if (type === "string") return { value: fallback.text || undefined };
  try {
    return { value: fallback.text.trim() ? parseJson(fallback.text.trim()) : undefined };
  } catch {
    return { problem: msg("Must be JSON, such as 42, true or text in double quotes.") };
  }
}

export const readArguments = (step: StepDraft) => readDraft(step.args, looksLikeReference);

/** Nothing while a field can't be read. */
export function toDefinition(typed: Draft): Definition | undefined {
  const draft = withRenamesWired(typed);
  const isTemplate = draft.mode === "template";
  const steps = draft.steps.map((step) => ({
    tool_name: step.toolName,
    description: step.description || undefined,
    connection_id: step.connectionId || undefined,
    arguments: readArguments(step).args,
  }));
  if (isTemplate && steps.some((step) => !step.arguments)) return undefined;
  if (draft.inputs.some((input) => readFallback(input).problem)) return undefined;
  return {
    name: draft.name,
    description: draft.description,
    tags: draft.tags.map((tag) => tag.trim()).filter(Boolean),
    execution_mode: draft.mode,
    input_schema: draft.inputs.map((input) => {
      const { name, description, type } = input;
      const { value } = readFallback(input);
      const required = input.required && value === undefined;
      return { name, description: description || undefined, type, required, default: value };
    }),
    ...(isTemplate ? { steps } : { instructions: draft.instructions, allowed_tools: draft.allowedTools }),
  };
}

/** Only the builder's fields, in its order, so that two can be compared. */
export const normalized = (definition: Definition): Definition => toDefinition(toDraft(definition)) ?? definition;

export const isSame = (one: unknown, other: unknown) => stringifyJson(one ?? null) === stringifyJson(other ?? null);

export function withNewStep(draft: Draft, toolName: string): Draft {
  const step = { key: draft.nextKey, toolName, description: "", connectionId: "", args: draftOf() };
  return { ...draft, steps: [...draft.steps, step], nextKey: draft.nextKey + 1 };
}

export function withNewInput(draft: Draft, name = ""): Draft {
  const input: InputDraft = {
    ...{ key: draft.nextKey, name, wiredName: name, description: "", required: true, fallback: { text: "" } },
    // One that steps already use may be of any type.
    type: name ? undefined : "string",
  };
  return { ...draft, inputs: [...draft.inputs, input], nextKey: draft.nextKey + 1 };
}

/** These of the draft's steps, in this order. Each reference follows the step that it meant. */
export function withStepOrder(draft: Draft, order: StepDraft[]): Draft {
  const numbers = draft.steps.map(({ key }) => order.findIndex((step) => step.key === key) + 1);
  const steps = order.map((step) => ({
    ...step,
    args: rewire(step.args, (reference) => {
      const number = numbers[(reference.step ?? 0) - 1];
      if (number === undefined || number === reference.step) return undefined;
      return number === 0 ? writeRemoved(reference) : writeReference({ ...reference, step: number });
    }),
  }));
  return { ...draft, steps };
}

/** References follow a renamed input, unless its name is missing or taken. */
export function withRenamesWired(draft: Draft): Draft {
  const isTaken = (name: string, key: number) =>
    draft.inputs.some((other) => other.key !== key && [other.name.trim(), other.wiredName].includes(name));
  const renames = new Map<unknown, string>();
  const inputs = draft.inputs.map((input) => {
    const name = input.name.trim();
    if (!name || name === input.wiredName || isTaken(name, input.key)) return input;
    renames.set(input.wiredName, name);
    return { ...input, wiredName: name };
  });
  if (renames.size === 0) return draft;
  const steps = draft.steps.map((step) => ({
    ...step,
    args: rewire(step.args, ({ step: from, path: [name, ...rest] }) => {
      const renamed = from === undefined ? renames.get(name) : undefined;
      return renamed && writeReference({ path: [renamed, ...rest] });
    }),
  }));
  return { ...draft, inputs, steps };
}

export function undeclaredInputs({ mode, steps, inputs }: Draft): string[] {
  const references = mode === "template" ? steps.flatMap(({ args }) => referencesOf(args)) : [];
  const used = references.flatMap(({ step, path: [name] }) => (!step && typeof name === "string" ? name : []));
  return [...new Set(used)].filter((name) => !inputs.some(({ wiredName }) => wiredName === name));
}

/** Both edits, unless they changed the same part of the workflow in different ways. */
export function mergeEdits(base: Definition, mine: Definition, theirs: Definition): Definition | undefined {
  const merged = { ...theirs };
  for (const part of Object.keys({ ...base, ...mine }) as (keyof Definition)[]) {
    if (isSame(mine[part], base[part]) || isSame(mine[part], theirs[part])) continue;
    if (!isSame(theirs[part], base[part])) return undefined;
    Object.assign(merged, { [part]: mine[part] });
  }
  return merged;
}
