import { setImmediate as yieldToCalls } from "node:timers/promises";
import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { dayMs } from "@/server/platform/limits";
import { decideAction, requireAction } from "../access/actions";
import { targetField } from "../access/fields";
import { requireSubject } from "../access/subjects";
import { keyCovers } from "../access/tool-access";
import type { Catalog, CatalogTool } from "../catalog/catalog";
import { catalogOf, requireService, requireTool } from "../catalog/lookup";
import { subjectsOf, type Caller } from "../identity/caller";
import { loadCallers } from "../identity/load-callers";
import { jsonObjectField, pageFields, pageSummary, summarizePage, toolNameField } from "../operations/fields";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { requireDraft, withDrafts, withSubject } from "./drafts";
import { draftsField, readsPolicies } from "./fields";
import {
  judgeAccess,
  judgeArguments,
  replayEffects,
  replayOutcomes,
  type Comparison,
  type Judgement,
} from "./replay-judges";
import { readPastCalls, type PastCall } from "./replay-records";

const replayDays = 30;
const maxReplayedCalls = 50_000;
const maxReplayMs = 20_000;

const input = z.strictObject({
  target_user_id: targetField,
  policies: draftsField.min(1).optional().describe("Draft parameter policies."),
  access_rule: z
    .strictObject({ type: z.enum(["service", "tool"]), name: toolNameField, enabled: z.boolean().nullable() })
    .optional()
    .describe("Or a draft access rule: true allows, false denies, null removes the override."),
  ...pageFields(10, 50),
});

const example = z.object({
  log_id: z.string(),
  timestamp: z.string(),
  user_id: z.string(),
  user_name: z.string(),
  tool_name: z.string(),
  outcome: z.enum(replayEffects),
  reason: z.string(),
  arguments: jsonObjectField.optional(),
  final_arguments: jsonObjectField.optional(),
});

export const replayRule = defineOperation({
  name: "replay_rule",
  description:
    `See which of the last ${replayDays} days' calls a draft rule would block, change or newly allow, ` +
    "compared with today's rules. Nothing is saved or run.",
  route: "POST /users/{target_user_id}/replay",
  input,
  output: z.object({
    since: z.string(),
    scope: z.enum(["organization", "self"]).describe("self: without analytics:Users, only your own calls count."),
    shows_values: z.boolean(),
    replayed: z.int(),
    counts: z.record(z.enum(replayOutcomes), z.int()).describe("not_stored and masked calls could not be judged."),
    stopped_early: z.string().optional().describe("The bound that was hit, if older calls were left out."),
    examples: z.array(example).describe("The calls that it would block, change or allow, newest first."),
    ...pageSummary,
  }),
  ...readsPolicies,
  annotations: reads,
  async run(context, request) {
    const { caller, rows } = context;
    requireAction(caller, "analytics:Logs");
    const { type, subject } = await requireSubject(rows, caller, request.target_user_id);
    const catalog = await catalogOf(context);
    const { matching, draftFor } = planReplay(catalog, caller, request);
    const seesOthers = decideAction(caller, "analytics:Users").allowed;
    const readsPayloads = decideAction(caller, "analytics:ReadLogPayload").allowed;
    const showsValues = ({ service, name }: CatalogTool) =>
      readsPayloads && (!caller.key || keyCovers(caller.key, service.name, name));
    const memberId = !seesOthers ? caller.member.id : type === "member" ? subject.id : undefined;

    const since = new Date(Date.now() - replayDays * dayMs);
    const deadlineMs = performance.now() + maxReplayMs;
    const counts = { blocked: 0, changed: 0, allowed: 0, unchanged: 0, not_stored: 0, masked: 0 };
    const examples: z.output<typeof example>[] = [];
    const comparisons = new Map<string, Comparison | undefined>();
    let [replayed, total] = [0, 0];
    let stopped_early: string | undefined;

    for await (const chunk of readPastCalls(rows, since, memberId, matching)) {
      if (replayed >= maxReplayedCalls || performance.now() > deadlineMs) {
        stopped_early = `Only the newest ${replayed} calls were replayed: a replay ends after ${maxReplayedCalls} calls or ${maxReplayMs / 1000} seconds.`;
        break;
      }
      await addComparisons(context, comparisons, chunk, subject.id, draftFor);
      // A call that asked for a confirmation comes again with it, and would count twice. One with no rule was
      // turned away before any was looked at.
      const calls = chunk.filter(
        (call) => comparisons.get(call.memberId) && call.rule && call.errorCode !== "CONFIRMATION_REQUIRED",
      );
      const requests = request.policies && (await readRequests(context, calls));
      for (const call of calls) {
        const [comparison, tool] = [comparisons.get(call.memberId), catalog.tools.get(call.toolName)];
        if (!comparison || !tool) continue;
        const judgement = judge(comparison, tool, call, requests);
        replayed++;
        counts[judgement.outcome]++;
        if ("reason" in judgement && total++ >= request.offset && examples.length < request.limit) {
          const { outcome, reason, values } = judgement;
          const { id: user_id, name: user_name } = comparison.today.member;
          const head = { log_id: call.id, timestamp: call.startedAt.toISOString(), user_id, user_name };
          examples.push({ ...head, tool_name: tool.name, outcome, reason, ...(showsValues(tool) && values) });
        }
        if (replayed % 20 === 0) await yieldToCalls();
      }
      await yieldToCalls();
    }
    return {
      since: since.toISOString(),
      scope: seesOthers ? ("organization" as const) : ("self" as const),
      shows_values: (request.policies ?? []).every(({ tool_name }) =>
        showsValues(requireTool(catalog, caller, tool_name)),
      ),
      ...{ replayed, counts, stopped_early, examples },
      ...summarizePage(total, request),
    };
  },
});

/** Which records the draft concerns, and what it would make of a member. */
function planReplay(
  catalog: Catalog,
  author: Caller,
  { target_user_id, policies, access_rule }: z.output<typeof input>,
) {
  if (policies && !access_rule) {
    const drafts = policies.map((draft) => requireDraft(catalog, author, draft));
    const matching = { toolName: { in: drafts.map(({ tool }) => tool.name) } };
    return { matching, draftFor: (today: Caller) => withDrafts(today, target_user_id, drafts) };
  }
  if (!access_rule || policies) throw invalidArgument("", "needs either policies or an access_rule");
  const { type, name, enabled } = access_rule;
  if (enabled && target_user_id === author.organization.id)
    throw invalidArgument("access_rule.enabled", "can't be true for the organization, which can only deny");
  const { id } = (type === "tool" ? requireTool : requireService)(catalog, author, name);
  const draftFor = (today: Caller) =>
    withSubject(today, target_user_id, (subject) => {
      const accessRules = new Map(subject.accessRules);
      if (enabled === null) accessRules.delete(id);
      else accessRules.set(id, enabled);
      return { accessRules };
    });
  return { matching: type === "tool" ? { toolName: name } : { service: name }, draftFor };
}

/** Loads the members not seen before. One whom the draft would not apply to gets no comparison. */
async function addComparisons(
  { rows }: OperationContext,
  comparisons: Map<string, Comparison | undefined>,
  calls: PastCall[],
  subjectId: string,
  draftFor: (today: Caller) => Caller,
): Promise<void> {
  const ids = [...new Set(calls.map(({ memberId }) => memberId))].filter((id) => !comparisons.has(id));
  if (ids.length === 0) return;
  for (const id of ids) comparisons.set(id, undefined);
  for (const today of await loadCallers(rows, { id: { in: ids } })) {
    if (subjectsOf(today).some(({ id }) => id === subjectId))
      comparisons.set(today.member.id, { today, drafted: draftFor(today) });
  }
}

async function readRequests({ rows }: OperationContext, calls: PastCall[]): Promise<Map<string, string | null>> {
  const where = { id: { in: calls.map(({ id }) => id) } };
  const payloads = await rows.callPayload.findMany({ where, select: { id: true, request: true } });
  return new Map(payloads.map(({ id, request }) => [id, request]));
}

function judge(
  comparison: Comparison,
  tool: CatalogTool,
  call: PastCall,
  requests?: Map<string, string | null>,
): Judgement {
  // No rule of a member's widens a key.
  if (call.rule === "key") return { outcome: "unchanged" };
  return requests ? judgeArguments(comparison, tool, requests.get(call.id)) : judgeAccess(comparison, tool);
}
