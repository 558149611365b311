import { failureOf } from "@/components/api/failure";
import type { Translate } from "@/components/i18n/translate";
import type { ArgumentProblems } from "@/components/tools/argument-texts";
import { capitalized } from "@/components/ui/capitalized";
import { stringifyJson } from "@/server/platform/json";
import { isSame, readArguments, type Draft, type InputDraft, type StepDraft } from "./draft";
import { brokenWiring } from "./rewire";

interface Issue {
  path: string;
  message: string;
}

/** A save that didn't go through. Without issues, it was never sent. */
export interface Refusal {
  sent: Draft;
  issues: Issue[];
}

export function issuesOf(error: unknown): Issue[] {
  const { message, details } = failureOf(error);
  const issues = (details.issues ?? []) as unknown as Issue[];
  return issues.length > 0 ? issues : [{ path: "", message }];
}

export const sentenceOf = ({ path, message }: Issue) =>
  (path ? `\`${path}\` ${message}` : capitalized(message)) + (message.endsWith(".") ? "" : ".");

/** The issues at or under a path, with the rest of theirs. */
function issuesAt(refusal: Refusal | undefined, path: string): Issue[] {
  return (refusal?.issues ?? [])
    .filter((issue) => issue.path === path || issue.path.startsWith(`${path}.`))
    .map((issue) => ({ ...issue, path: issue.path.slice(path.length + 1) }));
}

const inWords = (issues: Issue[]) => issues.map(sentenceOf).join(" ") || undefined;

const draftParts = {
  name: "name",
  description: "description",
  tags: "tags",
  instructions: "instructions",
  allowed_tools: "allowedTools",
} as const;

/** A complaint stays until what it was about has changed. */
export function problemAt(refusal: Refusal | undefined, draft: Draft, path: keyof typeof draftParts) {
  const part = draftParts[path];
  if (refusal?.sent[part] !== draft[part]) return undefined;
  return inWords(issuesAt(refusal, path).map((issue) => ({ ...issue, path: "" })));
}

export function inputProblemAt(refusal: Refusal | undefined, input: InputDraft, part: string): string | undefined {
  return inWords(issuesAt(refusal, `input_schema.${refusal?.sent.inputs.indexOf(input)}.${part}`));
}

/** What no field of the form shows. */
export function otherProblems(refusal: Refusal | undefined): string | undefined {
  const hasField = /^(name|description|tags|instructions|allowed_tools|(steps|input_schema)\.\d+)(\.|$)/;
  return inWords(refusal?.issues.filter(({ path }) => !hasField.test(path)) ?? []);
}

export interface StepProblems {
  /** Of its tool, or of the step as a whole. */
  step?: string;
  connection?: string;
  args: ArgumentProblems;
  count: number;
}

function refusedArguments(issues: Issue[], sent: StepDraft, step: StepDraft): ArgumentProblems {
  const [was = {}, now = {}] = [readArguments(sent).args, readArguments(step).args];
  const fields = new Map<string, string>();
  for (const { path, message } of issues.filter((issue) => issue.path)) {
    // A name may hold dots itself.
    const name = Object.keys(was).find((key) => `${path}.`.startsWith(`${key}.`)) ?? path;
    if (!fields.has(name) && isSame(was[name], now[name]))
      fields.set(name, sentenceOf({ path: path.slice(name.length + 1), message }));
  }
  return { fields, whole: isSame(was, now) ? inWords(issues.filter((issue) => !issue.path)) : undefined };
}

function brokenArguments(t: Translate, step: StepDraft, stepNumber: number): ArgumentProblems {
  const { args } = readArguments(step);
  const texts = args && Object.entries(args).map(([name, value]) => [name, stringifyJson(value)] as const);
  const fields = new Map<string, string>();
  for (const [name, text] of texts ?? ("texts" in step.args ? step.args.texts : [])) {
    const problem = brokenWiring(t, text, stepNumber);
    if (problem) fields.set(name, problem);
  }
  return { fields };
}

/** Broken references show at once. What can't be read shows after a try to save, as it may be half typed. */
export function problemsOfStep(
  t: Translate,
  refusal: Refusal | undefined,
  step: StepDraft,
  stepNumber: number,
): StepProblems {
  const index = refusal?.sent.steps.findIndex(({ key }) => key === step.key) ?? -1;
  const sent = refusal?.sent.steps[index] ?? step;
  const at = (part: string) => issuesAt(refusal, `steps.${index}.${part}`);
  const sources = [
    refusedArguments(at("arguments"), sent, step),
    brokenArguments(t, step, stepNumber),
    refusal && readArguments(step).problems?.(t),
  ];
  const fields = new Map(sources.flatMap((problems) => [...(problems?.fields ?? [])]));
  const whole = sources.findLast((problems) => problems?.whole)?.whole;
  const others = issuesAt(refusal, `steps.${index}`).filter(({ path }) => !/^(arguments|connection_id)/.test(path));
  const own = inWords(others.map((issue) => (issue.path === "tool_name" ? { ...issue, path: "" } : issue)));
  const connection = sent.connectionId === step.connectionId ? inWords(at("connection_id")) : undefined;
  const count = fields.size + [whole, own, connection].filter(Boolean).length;
  return { step: own, connection, args: { fields, whole }, count };
}
