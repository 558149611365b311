import { z } from "zod";
import { toCsv } from "@/server/platform/csv";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { mapInTurns } from "@/server/platform/pacing";
import { piecesOf } from "@/server/platform/pieces";
import { requireAction } from "../access/actions";
import { verdictShape } from "../access/fields";
import { membersFacing } from "../access/roster";
import { decideAccess, explainVerdict } from "../access/tool-access";
import { catalogOf, requireTool } from "../catalog/lookup";
import { roles } from "../identity/caller";
import {
  lineField,
  pageFields,
  pageOf,
  pageSummary,
  summarizePage,
  timeField,
  toolNameField,
} from "../operations/fields";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { accessAt, type MemberAccess } from "./past-access";

const question = z.strictObject({
  tool_name: toolNameField,
  at: timeField.optional().describe("A past moment. Default: now."),
  allowed: z.boolean().optional().describe("Keeps only those who could, or only those who could not."),
  query: lineField(200).toLowerCase().default("").describe("Part of a name or an email address."),
});

const accessRow = verdictShape.extend({
  user_id: z.string(),
  name: z.string(),
  email: z.string().nullable(),
  kind: z.enum(["person", "agent"]),
  role: z.enum(roles),
  joined: z.boolean().describe("False for a person who had been invited and had yet to join."),
  reason: z.string(),
});

async function accessNow(context: OperationContext, toolName: string): Promise<MemberAccess[]> {
  const tool = requireTool(await catalogOf(context), context.caller, toolName);
  return mapInTurns(await membersFacing(context, [tool]), (one) => ({
    id: one.member.id,
    member: one.profile,
    verdict: decideAccess(one, tool.service, tool),
  }));
}

async function accessThen({ rows, caller }: OperationContext, toolName: string, at: string): Promise<MemberAccess[]> {
  requireAction(caller, "audit:Read");
  if (Date.parse(at) > Date.now()) throw invalidArgument("at", "must not be in the future");
  const access = await accessAt(rows, caller.organization.id, toolName, new Date(at));
  if (!access) throw new ToolgateError("TOOL_NOT_FOUND", `No tool was named \`${toolName}\` at ${at}.`);
  return access;
}

function rowOf({ id, member: { name, email, kind, role, joined }, verdict }: MemberAccess): z.output<typeof accessRow> {
  return { user_id: id, name, email, kind, role, joined, ...verdict, reason: explainVerdict(verdict) };
}

export const isNamedBy = ({ name, email }: { name: string; email: string | null }, query: string) =>
  !query || `${name}\n${email ?? ""}`.toLowerCase().includes(query);

async function answer(context: OperationContext, { tool_name, at, allowed, query }: z.output<typeof question>) {
  const everyone = await (at ? accessThen(context, tool_name, at) : accessNow(context, tool_name));
  const members = everyone
    .filter(({ member, verdict }) => verdict.allowed === (allowed ?? verdict.allowed) && isNamedBy(member, query))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  const allowed_count = everyone.filter(({ verdict }) => verdict.allowed).length;
  return { members, at: at ?? new Date().toISOString(), allowed_count, denied_count: everyone.length - allowed_count };
}

export const readsAccess = { scope: "admin", action: "tool-permissions:Read", annotations: reads } as const;

export const listToolAccess = defineOperation({
  name: "list_tool_access",
  group: "permissions",
  description: "Who may run a tool and why, now or at a past moment. A member's keys may narrow this further.",
  route: "GET /tools/{tool_name}/access",
  input: question.extend(pageFields(50, 500)),
  output: z.object({
    members: z.array(accessRow),
    at: z.string(),
    allowed_count: z.int(),
    denied_count: z.int(),
    ...pageSummary,
  }),
  ...readsAccess,
  async run(context, input) {
    const { members, ...counts } = await answer(context, input);
    return { members: pageOf(members, input).map(rowOf), ...counts, ...summarizePage(members.length, input) };
  },
});

export const exportToolAccess = defineOperation({
  name: "export_tool_access",
  description: "The whole answer of list_tool_access as CSV.",
  route: "GET /tools/{tool_name}/access/export",
  input: question,
  output: z.object({ file_name: z.string(), csv: z.string() }),
  ...readsAccess,
  async run(context, input) {
    const { members, at } = await answer(context, input);
    const columns = [
      "tool_name",
      "at",
      "user_id",
      "name",
      "email",
      "kind",
      "role",
      "joined",
      "allowed",
      "rule",
      "group",
      "reason",
    ];
    let csv = toCsv([], columns);
    for await (const piece of piecesOf(members)) {
      const rows = piece.map((member) => ({ tool_name: input.tool_name, at, ...rowOf(member) }));
      csv += toCsv(rows, columns, false);
    }
    return { file_name: `${input.tool_name}-access-${at.slice(0, 10)}.csv`, csv };
  },
});
