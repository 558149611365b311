import { z } from "zod";
import { toCsv } from "@/server/platform/csv";
import { ToolgateError } from "@/server/platform/errors";
import { piecesOf } from "@/server/platform/pieces";
import { decideAction, requireAction } from "../access/actions";
import { verdictShape } from "../access/fields";
import { toFilter, usageFilters } from "../analytics/log-filters";
import { describePeriod, describeWindow, openQuery, periodShape } from "../analytics/log-query";
import { periodFields, periodOf } from "../analytics/period";
import { roles } from "../identity/caller";
import { lineField, pageFields, pageOf, pageSummary, serviceNameField, summarizePage } from "../operations/fields";
import { defineOperation, type OperationContext } from "../operations/operation";
import { hasFeature } from "../plans/plans";
import { accessSpans, type AccessSpan } from "./access-spans";
import { isNamedBy, readsAccess } from "./list-tool-access";

const question = periodFields.extend({
  service: serviceNameField.describe("It may have been deleted since."),
  query: lineField(200).toLowerCase().default("").describe("Part of a name or an email address."),
});

const reviewRow = z.object({
  user_id: z.string(),
  name: z.string(),
  email: z.string().nullable(),
  kind: z.enum(["person", "agent"]),
  role: z.enum(roles).describe("At the period's end."),
  removed: z.boolean().describe("By the period's end."),
  spans: z
    .array(periodShape.extend({ tools: z.enum(["all", "some"]), ...verdictShape.omit({ allowed: true }).shape }))
    .describe("When they could run its tools, oldest first."),
  calls: z.int().nullable().describe("Those let through. Null if you may not see others' calls."),
  refused_calls: z.int().nullable(),
});

const describeSpan = ({ start, end, reach }: AccessSpan) => ({
  ...describePeriod({ from: start.getTime(), to: end.getTime() }),
  ...reach,
});

/** Nothing for a caller who may not see others' calls. */
async function callsByMember(context: OperationContext, service: string, period: z.output<typeof periodShape>) {
  const { core, caller } = context;
  const mayCount = (["analytics:Overview", "analytics:Users"] as const).every(
    (one) => decideAction(caller, one).allowed,
  );
  if (!mayCount || !hasFeature(caller.organization, "analytics")) return undefined;
  const filters = usageFilters.parse({ scope: "organization", ...period });
  // The history has vouched for the name, which the log can't do for a deleted service that nobody called.
  const query = { ...(await openQuery(context, filters)), filter: toFilter({ ...filters, service }) };
  const { groups } = await core.usage.ask(caller, "firstUsagePage", { query, by: "member", limit: Infinity });
  const { warnings } = await describeWindow(context, query);
  return { counts: new Map(groups.map((group) => [group.key, group])), warnings };
}

async function review(context: OperationContext, { service, query, ...input }: z.output<typeof question>) {
  const { rows, caller } = context;
  requireAction(caller, "audit:Read");
  const { start, end } = periodOf(input, Date.now());
  const period = describePeriod({ from: start.getTime(), to: end.getTime() });
  const access = await accessSpans(rows, caller.organization.id, service, { start, end });
  if (!access)
    throw new ToolgateError("INVALID_SERVICE", `No service had been named \`${service}\` by ${period.end_time}.`);
  const log = await callsByMember(context, service, period);

  const everyone = [...access.members].flatMap(([user_id, { name, email, kind, role, status }]) => {
    const [spans = [], counted] = [access.spans.get(user_id), log?.counts.get(user_id)];
    if (spans.length === 0 && !counted) return [];
    const { count = 0, refused = 0 } = counted ?? {};
    const calls = log ? { calls: count - refused, refused_calls: refused } : { calls: null, refused_calls: null };
    return { user_id, name, email, kind, role, removed: status === "removed", spans, ...calls };
  });
  return {
    service,
    members: everyone
      .filter((member) => isNamedBy(member, query))
      .sort((a, b) => (b.calls ?? 0) - (a.calls ?? 0) || (b.refused_calls ?? 0) - (a.refused_calls ?? 0)),
    period,
    could_count: access.spans.size,
    did_count: log ? everyone.filter(({ calls }) => calls).length : null,
    warnings: log?.warnings ?? [],
  };
}

export const reviewServiceAccess = defineOperation({
  name: "review_service_access",
  description:
    "Who could run any of a service's tools at any time in a period, and who did, the busiest first. " +
    "It needs audit:Read too. A member's keys may have narrowed their access further.",
  route: "GET /services/{service}/access",
  input: question.extend(pageFields(50, 500)),
  output: z.object({
    service: z.string(),
    members: z.array(reviewRow),
    period: periodShape,
    could_count: z.int(),
    did_count: z.int().nullable(),
    warnings: z.array(z.string()),
    ...pageSummary,
  }),
  ...readsAccess,
  async run(context, input) {
    const { members, ...summary } = await review(context, input);
    return {
      members: pageOf(members, input).map((member) => ({ ...member, spans: member.spans.map(describeSpan) })),
      ...summary,
      ...summarizePage(members.length, input),
    };
  },
});

const columns = [
  ...["service", "user_id", "name", "email", "kind", "role", "removed"],
  ...["start_time", "end_time", "tools", "rule", "group", "calls", "refused_calls"],
];

export const exportServiceAccess = defineOperation({
  name: "export_service_access",
  description:
    "The whole answer of review_service_access as CSV: a row for each span, and the calls in a member's first.",
  route: "GET /services/{service}/access/export",
  input: question,
  output: z.object({ file_name: z.string(), csv: z.string(), warnings: z.array(z.string()) }),
  ...readsAccess,
  async run(context, input) {
    const { service } = input;
    const { members, period, warnings } = await review(context, input);
    let csv = toCsv([], columns);
    for await (const piece of piecesOf(members)) {
      const rows = piece.flatMap(({ spans, calls, refused_calls, ...member }) => {
        const [first, ...later] = spans.map((span) => ({ service, ...member, ...describeSpan(span) }));
        return [{ service, ...member, ...first, calls, refused_calls }, ...later];
      });
      csv += toCsv(rows, columns, false);
    }
    const [from, to] = [period.start_time.slice(0, 10), period.end_time.slice(0, 10)];
    return { file_name: `${service}-access-${from}-to-${to}.csv`, csv, warnings };
  },
});
