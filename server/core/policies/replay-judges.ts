import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, parseJson, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { equalityKey } from "@/server/platform/json-schema/decimals";
import { decideAccess, explainVerdict } from "../access/tool-access";
import type { CatalogTool } from "../catalog/catalog";
import { mayUse } from "../catalog/lookup";
import { redactedMark } from "../redaction/redaction";
import type { Caller } from "../identity/caller";
import { effectivePolicies } from "./effective-policies";
import { eachItem, parsePath, type FieldPath } from "./field-path";
import { tryCall } from "./try-call";
import { PolicyViolation } from "./violation";

export const replayEffects = ["blocked", "changed", "allowed"] as const;
export const replayOutcomes = [...replayEffects, "unchanged", "not_stored", "masked"] as const;

export type Judgement = Effect | { outcome: "unchanged" | "not_stored" | "masked" };

interface Effect {
  outcome: (typeof replayEffects)[number];
  /** Holds no argument's value. */
  reason: string;
  /** Only for those who may read payloads. */
  values?: { reason?: string; arguments: JsonObject; final_arguments?: JsonObject };
}

/** One member under today's rules, and under the draft. */
export interface Comparison {
  today: Caller;
  drafted: Caller;
}

const unchanged: Judgement = { outcome: "unchanged" };

export function judgeAccess({ today, drafted }: Comparison, tool: CatalogTool): Judgement {
  const verdict = decideAccess(drafted, tool.service, tool);
  if (verdict.allowed === mayUse(today, tool)) return unchanged;
  return verdict.allowed
    ? { outcome: "allowed", reason: `Allowed: ${explainVerdict(verdict)}.` }
    : { outcome: "blocked", reason: `Denied: ${explainVerdict(verdict)}.` };
}

export function judgeArguments({ today, drafted }: Comparison, tool: CatalogTool, request?: string | null): Judgement {
  if (!mayUse(today, tool)) return unchanged;
  const sent = request ? parseJson(request, Infinity) : undefined;
  if (!isJsonObject(sent)) return { outcome: "not_stored" };
  if (request?.includes(redactedMark)) {
    const policies = [today, drafted].flatMap((caller) => effectivePolicies(caller, tool.id));
    if (policies.some(({ field }) => isMasked(sent, parsePath(field)))) return { outcome: "masked" };
  }

  const [before, after] = [tryCall(today, tool, sent), tryCall(drafted, tool, sent)];
  if (after instanceof ToolgateError) {
    // The schema may refuse the mask where it took the real value.
    if (before instanceof ToolgateError)
      return !(before instanceof PolicyViolation) && request?.includes(redactedMark)
        ? { outcome: "masked" }
        : unchanged;
    const reason =
      after instanceof PolicyViolation ? after.withoutValues : "The tool's schema refuses the final arguments.";
    return {
      outcome: "blocked",
      reason,
      values: { reason: after instanceof PolicyViolation ? after.withValues : after.message, arguments: sent },
    };
  }
  const values = { arguments: sent, final_arguments: after.args };
  if (before instanceof ToolgateError) return { outcome: "allowed", reason: "Today's rules refuse it.", values };
  if (equalityKey(before.args) === equalityKey(after.args)) return unchanged;
  const effects = after.applied.map(
    ({ field_name, effect }) => `\`${field_name}\` is ${effect === "appended" ? "added to" : effect}`,
  );
  return { outcome: "changed", reason: `${effects.join("; ") || "It goes through as it was sent"}.`, values };
}

function isMasked(value: Json | undefined, [step, ...rest]: FieldPath): boolean {
  if (value === undefined) return false;
  if (step === eachItem && Array.isArray(value)) return value.some((item) => isMasked(item, rest));
  if (typeof step === "string" && isJsonObject(value)) return Object.hasOwn(value, step) && isMasked(value[step], rest);
  return stringifyJson(value).includes(redactedMark);
}
