import { z } from "zod";
import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { parseJson, type Json } from "@/server/platform/json";
import { storableText } from "@/server/platform/text";
import { nameSubjects } from "../../access/subjects";
import type { Caller } from "../../identity/caller";
import { idField, pageFields, pageSummary, summarizePage } from "../../operations/fields";
import { defineOperation, overwrites, reads, type OperationContext } from "../../operations/operation";
import { consentLimits, minutesFromNow } from "../limits";
import { resumeRuns } from "../waiting-runs";
import { announceApproval } from "./announce-approval";
import {
  adviceOn,
  approvalStates,
  argumentsBinding,
  lifetimeMinutes,
  requirementsOf,
  stateOf,
  withoutArguments as omit,
  type Approval,
} from "./approval";
import { audienceOf, listing, standingOf } from "./approvers";
import { voidOrphans } from "./void-approvals";

const named = z.strictObject({ approval_id: idField });
const text = z.string().nullable();

const standing = z.object({
  approval_id: z.string(),
  state: z.enum(approvalStates),
  tool_name: z.string(),
  requested_at: z.string(),
  expires_at: z.string(),
  decided_at: text,
  note: text,
  execution_id: text.describe("The call that spent it."),
});

function describeStanding(approval: Approval): z.output<typeof standing> {
  return {
    approval_id: approval.id,
    state: stateOf(approval),
    tool_name: approval.toolName,
    requested_at: approval.createdAt.toISOString(),
    expires_at: approval.expiresAt.toISOString(),
    decided_at: approval.decidedAt?.toISOString() ?? null,
    note: approval.note,
    execution_id: approval.executionId,
  };
}

async function findApproval(rows: ScopedTransaction, id: string, where: Prisma.ApprovalWhereInput): Promise<Approval> {
  const approval = await rows.approval.findFirst({ where: { id, AND: where }, omit });
  if (approval) return approval;
  const kept = `One is kept for ${consentLimits.approvalKeptDays} days after it ends.`;
  throw new ToolgateError("NOT_FOUND", `No approval of yours in this organization has the id \`${id}\`. ${kept}`);
}

export const checkApproval = defineOperation({
  name: "check_approval",
  group: "core",
  description: "See whether a call that answered approval_required has been decided. It runs nothing.",
  route: "GET /approvals/{approval_id}",
  input: named,
  output: standing.extend({ message: z.string() }),
  scope: "tasks:create",
  action: null,
  annotations: reads,
  async run(context, { approval_id }) {
    await voidOrphans(context);
    const approval = await findApproval(context.rows, approval_id, { memberId: context.caller.member.id });
    return { ...describeStanding(approval), message: adviceOn(approval) };
  },
});

// The rest have no route and no group, so no key can reach them.
const inDashboard = { scope: null, action: null } as const;

const row = standing.extend({
  user_id: z.string(),
  user_name: text,
  connected_as: text,
  cost_cents: z.int().nullable().describe("The credits that the call will cost its member."),
  decided_by: text,
  rules: z.array(z.object({ name: z.string(), approvers: z.array(z.string()), approved_by: text })),
  workflow: z
    .object({ workflow_id: z.string(), name: z.string(), execution_id: z.string(), step: z.int().nullable() })
    .nullable()
    .describe("The run that it is a step of, which goes on by itself once this is approved."),
});

async function describeAll({ rows, caller }: OperationContext, approvals: Approval[]): Promise<z.output<typeof row>[]> {
  const ids = approvals.flatMap((approval) => [
    ...[approval.memberId, approval.decidedById ?? []].flat(),
    ...requirementsOf(approval).flatMap(({ approverIds, approvedById }) => [approverIds, approvedById ?? []].flat()),
  ]);
  const names = await nameSubjects(rows, caller, ids);
  const nameOf = (id?: string | null) => names.get(id ?? "")?.subject_name ?? null;
  const runs = await rows.workflowRun.findMany({
    where: { id: { in: approvals.flatMap(({ workflowRunId }) => workflowRunId ?? []) } },
    select: { id: true, workflowId: true, workflowName: true },
  });
  function workflowOf({ workflowRunId, workflowStep: step }: Approval) {
    const run = runs.find(({ id }) => id === workflowRunId);
    return run ? { workflow_id: run.workflowId, name: run.workflowName, execution_id: run.id, step } : null;
  }
  return approvals.map((approval) => ({
    ...describeStanding(approval),
    user_id: approval.memberId,
    user_name: nameOf(approval.memberId),
    connected_as: approval.connectedAs,
    cost_cents: approval.costCents,
    decided_by: nameOf(approval.decidedById),
    rules: requirementsOf(approval).map(({ name, approverIds, approvedById }) => ({
      name,
      approvers: approverIds.map((id) => nameOf(id) ?? "A deleted group"),
      approved_by: nameOf(approvedById),
    })),
    workflow: workflowOf(approval),
  }));
}

/** A person's own, and those of the agents that they answer for. */
const requestedBy = ({ member: { id } }: Caller) => ({ OR: [{ memberId: id }, { sponsorId: id }] });

const visibleTo = (person: Caller) => ({ OR: [listing(person, "audience"), requestedBy(person)] });

export const listApprovals = defineOperation({
  name: "list_approvals",
  description: "List the calls that wait for your decision, those that no longer do, or your own and your agents'.",
  input: z.strictObject({ view: z.enum(["waiting", "past", "mine"]).default("waiting"), ...pageFields(50, 100) }),
  output: z.object({ approvals: z.array(row), ...pageSummary }),
  ...inDashboard,
  annotations: reads,
  async run(context, input) {
    const { rows, caller } = context;
    await voidOrphans(context);
    const waiting = { status: "pending", expiresAt: { gt: new Date() }, ...listing(caller, "waitingFor") };
    const views = { waiting, past: { ...listing(caller, "audience"), NOT: waiting } };
    const where = input.view === "mine" ? requestedBy(caller) : views[input.view];
    const orderBy = { id: input.view === "waiting" ? "asc" : "desc" } as const;
    const found = await rows.approval.findMany({ where, omit, orderBy, skip: input.offset, take: input.limit });
    return {
      approvals: await describeAll(context, found),
      ...summarizePage(await rows.approval.count({ where }), input),
    };
  },
});

const details = row.extend({
  key_name: text,
  arguments: z.custom<Json>().optional().describe("Exact for an approver, and with secrets masked for its caller."),
  is_exact: z.boolean(),
  can_approve: z.boolean(),
  can_reject: z.boolean(),
  why_not: z.string().optional(),
  same_call_approved_at: text.describe("When this very call was last approved and run, if it was."),
});

const isOpen = (approval: Approval) => ["pending", "approved"].includes(stateOf(approval));

async function readDetails(context: OperationContext, id: string): Promise<z.output<typeof details>> {
  const { rows, caller, core } = context;
  await voidOrphans(context);
  const approval = await findApproval(rows, id, visibleTo(caller));
  const { memberId, keyId, callDigest } = approval;
  const { decidable, whyNot } = await standingOf(rows, caller, approval, requirementsOf(approval));
  const isApprover = decidable.length > 0;
  const { sealedArguments } = await rows.approval.findUniqueOrThrow({ where: { id }, select: omit });
  const args = parseJson(core.keyring.open(sealedArguments, argumentsBinding(id)), Infinity);
  const earlier = await rows.approval.findFirst({
    where: { memberId, callDigest, status: "used", id: { lt: id } },
    select: { decidedAt: true },
    orderBy: { id: "desc" },
  });
  const [described] = (await describeAll(context, [approval])) as [z.output<typeof row>];
  return {
    ...described,
    key_name: (keyId && (await rows.apiKey.findUnique({ where: { id: keyId } }))?.name) ?? null,
    arguments: isApprover
      ? args
      : memberId === caller.member.id
        ? await core.storedResults.work.maskArguments(args, [])
        : undefined,
    is_exact: isApprover,
    can_approve: stateOf(approval) === "pending" && decidable.some(({ approvedById }) => !approvedById),
    can_reject: isApprover && isOpen(approval),
    why_not: whyNot,
    same_call_approved_at: earlier?.decidedAt?.toISOString() ?? null,
  };
}

export const getApproval = defineOperation({
  name: "get_approval",
  description: "Read a call that needs or needed an approval.",
  input: named,
  output: details,
  ...inDashboard,
  annotations: reads,
  run: (context, { approval_id }) => readDetails(context, approval_id),
});

export const decideApproval = defineOperation({
  name: "decide_approval",
  description: "Approve or reject a call. A yes can be taken back until the call runs.",
  input: named.extend({
    decision: z.enum(["approve", "reject"]),
    note: z.string().trim().max(consentLimits.noteCharacters).default("").describe("Its caller sees this."),
  }),
  output: details,
  ...inDashboard,
  annotations: overwrites,
  async run(context, { approval_id: id, decision, ...input }) {
    const note = storableText(input.note) || undefined;
    await voidOrphans(context);
    await context.change([], async ({ rows, record, author }) => {
      const approval = await findApproval(rows, id, visibleTo(author));
      const requirements = requirementsOf(approval);
      const { decidable, whyNot } = await standingOf(rows, author, approval, requirements);
      if (whyNot) throw new ToolgateError("PERMISSION_DENIED", whyNot, { reason: "not_an_approver" });
      if (!isOpen(approval)) throw tooLate(`This request is ${stateOf(approval)} already.`);

      const given = decision === "approve" ? decidable.filter(({ approvedById }) => !approvedById) : [];
      if (decision === "approve" && given.length === 0) throw tooLate("Your part of it is approved already.");
      for (const requirement of given) requirement.approvedById = author.member.id;
      const unmet = requirements.filter(({ approvedById }) => !approvedById);
      const status = decision === "reject" ? "rejected" : unmet.length > 0 ? "pending" : "approved";
      const verdict = status !== "pending" && {
        decidedAt: new Date(),
        decidedById: author.member.id,
        // So that a late answer still reaches its caller.
        expiresAt: minutesFromNow(lifetimeMinutes(requirements)),
      };
      const [decided] = await rows.approval.updateManyAndReturn({
        // A call doesn't wait its turn as a change does, so it may have spent or closed the approval meanwhile.
        where: { id, status: approval.status, openDigest: { not: null } },
        data: {
          ...{ status, requirements: JSON.stringify(requirements), waitingFor: audienceOf(unmet), ...verdict },
          note: decision === "reject" ? (note ?? null) : note,
        },
        omit,
      });
      if (!decided) throw tooLate("This request has just run or ended.");
      const after = {
        tool_name: approval.toolName,
        decision: decision === "approve" ? "approved" : "rejected",
        rules: (decision === "approve" ? given : decidable).map(({ name }) => name),
        note,
      };
      record({ type: "approval", subjectId: approval.memberId, targetId: id, after });
      if (!verdict) return;
      await announceApproval(rows, context.core.publicUrl, decided);
      await resumeRuns(rows, [decided]);
    });
    context.core.runs.wake();
    context.core.announcer.wake();
    return readDetails(context, id);
  },
});

const tooLate = (problem: string) => new ToolgateError("CONFLICT", `${problem} Nothing was changed.`);
