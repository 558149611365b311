import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, memberOf, stringifyJson } from "@/server/platform/json";
import { shorten } from "@/server/platform/text";
import { findRefusal } from "../access/actions";
import { showPayload } from "../analytics/shown-payload";
import { none } from "../analytics/usage/dimensions";
import type { Filter } from "../analytics/usage/select";
import { readBudgetMs } from "../analytics/usage/usage";
import type { CatalogTool } from "../catalog/catalog";
import { takeConfirmFlag } from "../consent/confirmation";
import { jsonObjectField } from "../operations/fields";
import type { OperationContext } from "../operations/operation";
import { findPause, pausesOf } from "../pauses/pauses";
import { windowMs, type Failure, type Ledger } from "./ledger";

const maxExamples = 3;
const maxExampleBytes = 4000;
const maxMessageCharacters = 300;
/** How many of the latest successes, and of the latest failures, are looked at. */
const callsRead = 20;

export const exampleShape = z.object({
  arguments: jsonObjectField.describe("As sent, with secrets and the paths of URLs masked."),
  executed_at: z.string(),
});
type Example = z.output<typeof exampleShape>;

export type OwnError = Failure & { message: string };

interface OwnCalls {
  /** Both are newest first. */
  examples: Example[];
  errors: OwnError[];
  warning?: string;
}

/** What this caller has sent to the tool and been told, as far as the log keeps it. Never another member's. */
export async function readOwnCalls(context: OperationContext, tool: CatalogTool, ledger: Ledger): Promise<OwnCalls> {
  const nothing = { examples: [], errors: [] };
  const { core, caller } = context;
  const { organization, member } = caller;
  if (!organization.storesPayloads || !ledger.mayHaveBeenCalledBy(member.id)) return nothing;
  // Such a key may have leaked.
  if (caller.key && findPause(await pausesOf(core.tenants, organization.id), caller))
    return { ...nothing, warning: "You are paused, so your examples are left out." };
  try {
    return {
      examples: ledger.successes > 0 ? examplesIn(await latestCalls(context, tool, "success"), tool) : [],
      errors: ledger.failures.length > 0 ? errorsIn(await latestCalls(context, tool, "failed")) : [],
    };
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    return { ...nothing, warning: "The log can't be read just now, so your examples are left out." };
  }
}

async function latestCalls({ core, caller, rows }: OperationContext, tool: CatalogTool, status: "success" | "failed") {
  const conditions: Filter["conditions"] = [
    ["member", [caller.member.id]],
    ["tool", [tool.name]],
    ["service", [tool.service.name]],
    ["status", [status]],
  ];
  // What one key sent is a payload to the member's other keys, one of which may be a stranger's app.
  if (findRefusal(caller, { scope: "admin", action: "analytics:ReadLogPayload" }))
    conditions.push(["key", [caller.key?.id ?? none]]);
  const query = { from: Date.now() - windowMs, to: Date.now() + 1, asOf: Infinity, filter: { conditions } };
  const found = await core.usage.ask(caller, "find", { query, take: callsRead }, readBudgetMs);
  if (found.length === 0) return [];
  const where = { id: { in: found.map(({ id }) => id) } };
  const select = { id: true, request: status === "success", response: status === "failed" };
  const payloads = await rows.callPayload.findMany({ where, select });
  return found.map(({ id, startedAt }) => ({ startedAt, ...payloads.find((payload) => payload.id === id) }));
}

type StoredCall = Awaited<ReturnType<typeof latestCalls>>[number];

function examplesIn(calls: StoredCall[], tool: CatalogTool): Example[] {
  const examples = new Map<string, Example>();
  for (const { request, startedAt } of calls) {
    if (!request || Buffer.byteLength(request) > maxExampleBytes) continue;
    const { value } = showPayload({ text: request, originalBytes: null }, false);
    if (!isJsonObject(value)) continue;
    // Whoever copied a `confirm: true` would say yes in their user's place.
    const { args } = takeConfirmFlag(tool, value);
    const text = stringifyJson(args);
    if (!examples.has(text)) examples.set(text, { arguments: args, executed_at: new Date(startedAt).toISOString() });
    if (examples.size === maxExamples) break;
  }
  return [...examples.values()];
}

function errorsIn(calls: StoredCall[]): OwnError[] {
  return calls.flatMap(({ response }) => {
    const error = memberOf(showPayload({ text: response, originalBytes: null, isError: true }, false).value, "error");
    if (!isJsonObject(error) || typeof error.message !== "string") return [];
    return { code: error.code, fault: error.fault, message: shorten(error.message, maxMessageCharacters) } as OwnError;
  });
}
