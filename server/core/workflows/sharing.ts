import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import type { Json } from "@/server/platform/json";
import { mapInTurns, pacer } from "@/server/platform/pacing";
import { quoted } from "@/server/platform/text";
import { findRefusal } from "../access/actions";
import type { Guarded } from "../access/escalation-guard";
import { membersFacing, type MemberFacing } from "../access/roster";
import { decideAccess } from "../access/tool-access";
import type { CatalogTool } from "../catalog/catalog";
import { catalogOf } from "../catalog/lookup";
import { expectsConnection, mayUseConnection, ruleAllows } from "../connections/connection-access";
import { viewOf } from "../connections/connection-view";
import { noRules, type Caller } from "../identity/caller";
import type { OperationContext } from "../operations/operation";
import { holdsSecret } from "../redaction/redaction";
import { mapWired, parseText, soleReference } from "./wiring/references";
import type { Step, Workflow } from "./workflow";

export const stepSharing = z.object({
  step: z.int().nullable().describe("Null for an allowed tool of instructions mode."),
  tool_name: z.string(),
  who_can_run: z.enum(["everyone", "some", "nobody"]).describe("Of the members other than its author."),
  members_allowed: z.int(),
  credential: z
    .enum(["none", "shared", "own", "shared_or_own"])
    .describe("Whose account a colleague's run uses. Never the author's own."),
  members_to_connect: z.int().describe("Allowed members who have no account to run it with yet."),
  members_to_choose: z.int().describe("Allowed members with several accounts, for whom the step must name one."),
  summary: z.string(),
});
type StepSharing = z.output<typeof stepSharing>;

/** With only those of their rules that bear on the workflow's tools. */
async function colleaguesOf(context: OperationContext, workflow: Workflow): Promise<MemberFacing[]> {
  const { tools } = await catalogOf(context);
  const used = usesOf(workflow).flatMap(({ toolName }) => tools.get(toolName) ?? []);
  const members = await membersFacing(context, [...new Set(used)]);
  return members.filter(({ member }) => member.id !== workflow.ownerId && member.status === "active");
}

/** What a newcomer would get. */
function isOpenToMembers({ organization }: Caller, tool: CatalogTool): boolean {
  const member = { ...noRules, role: "member", status: "active" } as const;
  return decideAccess({ organization, groups: [], member }, tool.service, tool).allowed;
}

async function reachOf(context: OperationContext, colleagues: MemberFacing[], toolName: string) {
  const found = (await catalogOf(context)).tools.get(toolName);
  const tool = found?.isOffered ? found : undefined;
  if (!tool) return { allowed: [], who: "nobody" as const };
  const verdicts = await mapInTurns(colleagues, (one) => decideAccess(one, tool.service, tool).allowed);
  const allowed = colleagues.filter((_, index) => verdicts[index]);
  const isOpen = isOpenToMembers(context.caller, tool);
  if (allowed.length === 0 && !isOpen) return { tool, allowed, who: "nobody" as const };
  return { tool, allowed, who: allowed.length === colleagues.length ? ("everyone" as const) : ("some" as const) };
}

async function credentialsOf(context: OperationContext, { service }: CatalogTool, allowed: MemberFacing[], step: Use) {
  const [view, rule] = [await viewOf(context), service.connectionRule];
  const named = step.connectionOwnerId ? undefined : step.connectionId;
  const shared = (view.shared.get(service.id) ?? []).filter(
    (one) => ruleAllows(rule, one) && (named ?? one.id) === one.id,
  );
  const where = { serviceId: service.id, memberId: { not: null } };
  const takesOwn = !named && rule !== "shared";
  const counted = takesOwn ? await context.rows.connection.groupBy({ by: ["memberId"], where, _count: true }) : [];
  const ownCounts = new Map(counted.map(({ memberId, _count }) => [memberId, _count]));
  const held = await mapInTurns(allowed, (one) => ({
    shared: shared.filter((connection) => mayUseConnection(one, connection)).length,
    own: ownCounts.get(one.member.id) ?? 0,
  }));
  const needsOne = named !== undefined || expectsConnection(view, service);
  const usesOwn = takesOwn && held.some((has) => has.own > 0 || (needsOne && has.shared === 0));
  const usesShared = !takesOwn || (held.length > 0 ? held.some((has) => has.shared > 0) : shared.length > 0);
  const credential: StepSharing["credential"] = usesShared
    ? usesOwn
      ? "shared_or_own"
      : "shared"
    : usesOwn || needsOne
      ? "own"
      : "none";
  return {
    credential,
    members_to_connect: needsOne ? held.filter((has) => has.shared + has.own === 0).length : 0,
    members_to_choose: held.filter((has) => has.shared + has.own > 1).length,
  };
}

const credentialWords: Record<StepSharing["credential"], string> = {
  none: "it needs no credential",
  shared: "it runs with the organization's shared credential",
  own: "each runs it with their own credential",
  shared_or_own: "each runs it with the organization's shared credential or their own",
};

function summarize(check: Omit<StepSharing, "summary">, memberCount: number): string {
  const { who_can_run, tool_name, members_allowed, members_to_connect, members_to_choose } = check;
  if (who_can_run === "nobody") return `No other member can use \`${tool_name}\`, so their runs would fail here.`;
  const who = who_can_run === "everyone" ? "Every member" : `${members_allowed} of ${memberCount} other members`;
  return [
    `${who} can use \`${tool_name}\`, and ${credentialWords[check.credential]}.`,
    members_to_connect > 0 && `${members_to_connect} of them must connect an account first.`,
    members_to_choose > 0 && `${members_to_choose} of them could use several accounts, so the step must name one.`,
  ]
    .filter(Boolean)
    .join(" ");
}

type Use = Omit<Step, "arguments">;

const usesOf = ({ plan }: Workflow): Use[] =>
  plan.mode === "template" ? plan.steps : plan.allowedTools.map((toolName) => ({ toolName }));

/** It gives counts and no names, since a member may not read others' permissions. */
export async function checkSharing(context: OperationContext, workflow: Workflow) {
  const colleagues = await colleaguesOf(context, workflow);
  const steps: StepSharing[] = [];
  for (const [index, use] of usesOf(workflow).entries()) {
    const { tool, allowed, who } = await reachOf(context, colleagues, use.toolName);
    const check = {
      ...{ step: workflow.plan.mode === "template" ? index + 1 : null, tool_name: use.toolName },
      ...{ who_can_run: who, members_allowed: allowed.length },
      ...(tool
        ? await credentialsOf(context, tool, allowed, use)
        : { credential: "none" as const, members_to_connect: 0, members_to_choose: 0 }),
    };
    steps.push({ ...check, summary: summarize(check, colleagues.length) });
  }
  return { steps, member_count: colleagues.length };
}

export async function requireUsableByOthers(context: OperationContext, workflow: Workflow): Promise<void> {
  const catalog = await catalogOf(context);
  const closed = [...new Set(usesOf(workflow).map(({ toolName }) => toolName))].filter((name) => {
    const tool = catalog.tools.get(name);
    return !tool?.isOffered || !isOpenToMembers(context.caller, tool);
  });
  const colleagues = closed.length > 0 ? await colleaguesOf(context, workflow) : [];
  const tools: string[] = [];
  for (const name of closed) if ((await reachOf(context, colleagues, name)).who === "nobody") tools.push(name);
  if (tools.length === 0) return;
  throw new ToolgateError(
    "INVALID_ARGUMENTS",
    `No other member can use ${quoted(tools)}, so their runs would fail. Ask an admin to grant access, or share it ` +
      "anyway with share_workflow's `force`.",
    { reason: "tools_unusable", tools },
  );
}

/** An organization that keeps its members from publishing skills doesn't want this road open either. */
export async function requireMayPublish({ rows, author }: Guarded): Promise<void> {
  if (!findRefusal(author, { scope: "admin", action: "workflows:Manage" })) return;
  const { limitsPublishing } = await rows.organization.findUniqueOrThrow({ where: { id: author.organization.id } });
  if (!limitsPublishing) return;
  throw new ToolgateError("PERMISSION_DENIED", "Here, only admins may publish to other organizations.", {
    reason: "publishing_limited",
    required_action: "workflows:Manage",
  });
}

const withoutReference = (text: string) => (soleReference(parseText(text)) ? null : text);

export async function secretWarnings({ plan, inputs }: Workflow): Promise<string[]> {
  const pace = pacer();
  const warnings: string[] = [];
  async function check(what: string, value: Json): Promise<void> {
    await pace();
    if (holdsSecret(value))
      warnings.push(`${what} seems to hold a secret, which everyone who sees the workflow can read. Use an input.`);
    await pace();
  }
  if (plan.mode === "instructions") await check("The text of the instructions", plan.instructions);
  else
    for (const [index, step] of plan.steps.entries())
      await check(`Step ${index + 1}`, mapWired(step.arguments, withoutReference));
  for (const { name, default: fallback = null } of inputs)
    await check(`The default of \`${name}\``, { [name]: fallback });
  return warnings;
}

export const sharingWarnings = async (workflow: Workflow) =>
  workflow.visibility === "private" ? [] : secretWarnings(workflow);
