import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import { newId } from "@/server/platform/ids";
import { auditorPolicy } from "../access/action-statements";
import { changeRecordRows, type Change } from "../audit/change";
import { recordedMember } from "../people/memberships";
import { defaultPlan, type PlanName } from "../plans/plans";

const startingPayloadDays = 30;

interface Founding {
  name: string;
  plan?: PlanName;
  owner: { accountId: string; email: string; name: string };
  sourceAddress?: string;
  /** Anything else that it starts with. */
  furnish?: (membership: { organizationId: string; memberId: string }) => Promise<Change>;
}

/** A new organization with its first owner, and the first lines of its history. Answers its id. */
export async function foundOrganization(
  rows: Prisma.TransactionClient,
  { name, plan = defaultPlan, owner, sourceAddress, furnish }: Founding,
): Promise<string> {
  const [organizationId, memberId, policyId] = [newId(), newId(), newId()];
  await rows.organization.create({ data: { id: organizationId, name, plan, payloadDays: startingPayloadDays } });
  const member = await rows.member.create({
    data: { id: memberId, organizationId, kind: "person", status: "active", role: "owner", ...owner },
  });
  const statements = JSON.stringify(auditorPolicy.statements);
  await rows.actionPolicy.create({
    data: { id: policyId, organizationId, name: auditorPolicy.name, statements, version: 1 },
  });

  const changes: Change[] = [
    { type: "organization", subjectId: organizationId, after: { name, plan } },
    { type: "member", subjectId: memberId, after: recordedMember(member) },
    { type: "action_policy", targetId: policyId, after: auditorPolicy },
    ...(furnish ? [await furnish({ organizationId, memberId })] : []),
  ];
  const author = { organizationId, authorId: memberId, sourceAddress, operation: "create_organization" };
  await rows.changeRecord.createMany({ data: changeRecordRows(author, 0, changes) });
  return organizationId;
}
