import { z } from "zod";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { dayMs } from "@/server/platform/limits";
import type { Filter } from "../../analytics/usage/select";
import { readBudgetMs } from "../../analytics/usage/usage";
import type { CatalogTool } from "../../catalog/catalog";
import { lineField, toolNameField } from "../../operations/fields";
import { adds, defineOperation, type OperationContext } from "../../operations/operation";
import { givesFeedback, maskText, textField, visibleTool, withoutText } from "../fields";
import { feedbackLimits } from "../limits";
import { seesEveryCall } from "./log-sight";
import { fileReport, reportStatuses } from "./stored-reports";

const reasons = z.enum(["broken", "degraded", "incorrect_output", "timeout", "other"]);
const reasonField = z.preprocess(
  (sent: unknown) => (typeof sent === "string" ? sent.trim().toLowerCase() : sent),
  reasons,
);

export const reportTool = defineOperation({
  name: "report_tool",
  group: "core",
  description:
    "Tell your admins that a tool is broken or answers wrongly. " +
    "Not for a refusal, a failure with fault caller, or one that is reported already.",
  route: "POST /tools/{tool_name}/report",
  input: z.strictObject({
    tool_name: toolNameField,
    reason: reasonField,
    description: textField.optional().describe("What you expected, and what happened."),
    execution_id: lineField(100).toLowerCase().optional().describe("The call that shows it. Default: your latest."),
  }),
  output: z.object({
    report_id: z.string().describe("Shared by all who report this tool for this reason."),
    tool_name: z.string(),
    reason: reasons,
    status: z.enum(reportStatuses).describe("dismissed: an admin has seen your earlier report, and set it aside."),
    count: z.int().describe("How often it has been reported."),
    log_ids: z.array(z.string()).describe("The calls that went with it."),
    warning: z.string().optional(),
  }),
  ...givesFeedback,
  annotations: adds,
  loggedInput: withoutText,
  async run(context, { tool_name, reason, description, execution_id }) {
    const { organization, member } = context.caller;
    const tool = await visibleTool(context, tool_name);
    const masked = maskText(description, tool);
    const cited = execution_id ? await citedCall(context, tool, execution_id) : await latestCalls(context, tool);
    const report = await context.change([], async ({ rows }) => {
      await requireRoom(rows, member.id);
      return fileReport(rows, {
        ...{ organizationId: organization.id, toolName: tool.name, reason, memberId: member.id, count: 1 },
        ...{ description: masked.text, logIds: cited.logIds, filedAt: new Date() },
      });
    });
    return {
      report_id: report.id,
      tool_name: tool.name,
      reason,
      status: report.status as (typeof reportStatuses)[number],
      count: report.count,
      log_ids: cited.logIds,
      warning: [masked.warning, cited.warning].filter(Boolean).join(" ") || undefined,
    };
  },
});

interface Cited {
  logIds: string[];
  warning?: string;
}

async function citedCall({ caller, rows }: OperationContext, tool: CatalogTool, id: string): Promise<Cited> {
  const record = await rows.callRecord.findUnique({ where: { id }, select: { memberId: true, toolName: true } });
  if (!record || (record.memberId !== caller.member.id && !seesEveryCall(caller))) {
    const advice = "Give the execution_id of your call, or leave it out.";
    throw new ToolgateError("LOG_NOT_FOUND", `No call that you may see has the id \`${id}\`. ${advice}`);
  }
  if (record.toolName !== tool.name) throw invalidArgument("execution_id", `must be a call of \`${tool.name}\``);
  return { logIds: [id] };
}

/** Found in the analytics thread, since a busy member's day may hold a million calls of other tools. */
async function latestCalls({ core, caller }: OperationContext, tool: CatalogTool): Promise<Cited> {
  const conditions: Filter["conditions"] = [
    ["member", [caller.member.id]],
    ["tool", [tool.name]],
  ];
  const query = { from: Date.now() - dayMs, to: Date.now() + 1, asOf: Infinity, filter: { conditions } };
  try {
    const found = await core.usage.ask(caller, "find", { query, take: feedbackLimits.callsInEntry }, readBudgetMs);
    return { logIds: found.map(({ id }) => id) };
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    return { logIds: [], warning: "The log can't be read just now, so none of your calls went with the report." };
  }
}

/** So that an agent in a loop can't bury the queue. */
async function requireRoom(rows: ScopedTransaction, memberId: string): Promise<void> {
  const { reportsPerMemberAndDay: limit } = feedbackLimits;
  const where = { memberId, filedAt: { gt: new Date(Date.now() - dayMs) } };
  const oldest = await rows.reportEntry.findFirst({ where, orderBy: { filedAt: "desc" }, skip: limit - 1 });
  if (!oldest) return;
  const seconds = Math.ceil((oldest.filedAt.getTime() + dayMs - Date.now()) / 1000);
  const message = `You have filed ${limit} reports in 24 hours, which is the limit. Tell your user, or retry in ${seconds} seconds.`;
  throw new ToolgateError("RATE_LIMITED", message, { reason: "reports_per_day", retry_after_seconds: seconds });
}
