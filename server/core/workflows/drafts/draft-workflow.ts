import { z } from "zod";
import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { isJsonObject, parseJson } from "@/server/platform/json";
import { shorten } from "@/server/platform/text";
import { findRefusal } from "../../access/actions";
import { readPayloadsOf } from "../../analytics/get-tool-log";
import { logScopeField, requireLogScope } from "../../analytics/log-access";
import { catalogOf, isOfferedTo } from "../../catalog/lookup";
import { usableConnections } from "../../connections/connection-access";
import { viewOf } from "../../connections/connection-view";
import { idField } from "../../operations/fields";
import { defineOperation, reads, type OperationContext } from "../../operations/operation";
import { workflowLimits } from "../limits";
import { inputView, stepView } from "../views";
import { wireCalls, type LoggedCall } from "./wire-calls";

const noteShape = z.object({
  step: z.int(),
  kind: z.enum(["wired", "redacted", "not_stored", "not_permitted", "failed", "unavailable"]),
  argument: z.string().optional(),
  message: z.string(),
});
type Note = z.output<typeof noteShape>;

async function readCall(
  context: OperationContext,
  record: CallRecord,
  note: (kind: Note["kind"], message: string) => void,
) {
  if (record.status !== "success") note("failed", "This call did not succeed.");
  if (findRefusal(context.caller, { scope: "admin", action: "analytics:ReadLogPayload" })) {
    note("not_permitted", "Fill in its arguments: reading them from the log needs analytics:ReadLogPayload.");
    return { args: {} };
  }
  const stored = await readPayloadsOf(context, record);
  const args = stored?.request ? parseJson(stored.request, Infinity) : undefined;
  if (!isJsonObject(args)) note("not_stored", "Fill in its arguments: the log doesn't hold them.");
  const result = record.status === "success" && stored?.response ? parseJson(stored.response, Infinity) : undefined;
  if (isJsonObject(args) && record.status === "success" && result === undefined)
    note("not_stored", "The log doesn't hold its result, so no later step was wired to it.");
  return { args: isJsonObject(args) ? args : {}, result };
}

export const draftWorkflow = defineOperation({
  name: "draft_workflow",
  description:
    "Draft a workflow from calls in the log, oldest first, for create_workflow. It saves nothing. " +
    "A value that an earlier call returned becomes a reference, and a masked one becomes an input.",
  route: "POST /workflows/draft",
  input: z.strictObject({ log_ids: z.array(idField).min(1).max(workflowLimits.steps), scope: logScopeField }),
  output: z.object({
    name: z.string(),
    steps: z.array(stepView),
    input_schema: z.array(inputView),
    notes: z.array(noteShape),
  }),
  scope: null,
  action: "analytics:Logs",
  feature: "analytics",
  // It reads payloads, so a key's call of it is recorded and counted as one of get_tool_log is.
  billable: true,
  annotations: reads,
  async run(context, { log_ids, scope }) {
    const { caller, rows } = context;
    const records = await rows.callRecord.findMany({
      where: { id: { in: log_ids }, ...requireLogScope(caller, scope) },
      orderBy: [{ startedAt: "asc" }, { id: "asc" }],
    });
    const missing = log_ids.find((id) => !records.some((record) => record.id === id));
    if (missing) throw new ToolgateError("LOG_NOT_FOUND", `No call in the scope "${scope}" has the id \`${missing}\`.`);

    const [catalog, view] = [await catalogOf(context), await viewOf(context)];
    const [notes, calls, steps] = [[] as Note[], [] as LoggedCall[], [] as z.output<typeof stepView>[]];
    for (const [index, record] of records.entries()) {
      const note = (kind: Note["kind"], message: string) => notes.push({ step: index + 1, kind, message });
      const tool = catalog.tools.get(record.toolName);
      if (!tool) {
        const problem = `is a call of \`${record.toolName}\`, which is no tool of the catalog. Leave it out`;
        throw invalidArgument(`log_ids.${log_ids.indexOf(record.id)}`, problem);
      }
      if (!isOfferedTo(caller, tool))
        note("unavailable", `You can't use \`${tool.name}\`, so this step can't be saved.`);
      calls.push(await readCall(context, record, note));
      // With one account there is nothing to choose, and an unpinned step survives a reconnection.
      const usable = usableConnections(view, caller, tool.service);
      const used = usable.length > 1 ? usable.find(({ id }) => id === record.connectionId) : undefined;
      steps.push({ tool_name: tool.name, arguments: {}, connection_id: used?.id });
    }

    const { steps: wiredArgs, wired, inputNames } = await wireCalls(calls);
    for (const { reference, ...place } of wired) {
      const cause = place.kind === "wired" ? "matches an earlier result" : "is masked in the log";
      notes.push({ ...place, message: `\`${place.argument}\` ${cause}, so it reads ${reference}.` });
    }
    return {
      name: shorten([...new Set(steps.map((step) => step.tool_name))].join(", then "), 100),
      steps: steps.map((step, index) => ({ ...step, arguments: wiredArgs[index] ?? {} })),
      input_schema: inputNames.map((name) => ({ name, required: true })),
      notes: notes.sort((a, b) => a.step - b.step),
    };
  },
});
