import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import { newId } from "@/server/platform/ids";
import { changeRecordRow } from "../tenancy/change-record";
import { defaultPlan } from "../plans/plans";

interface Founding {
  name: string;
  owner: { accountId: string; name: string };
  sourceAddress?: string;
}

/** A new organization with its first owner, and the first line of its history. */
export async function foundOrganization(rows: Prisma.TransactionClient, { name, owner, sourceAddress }: Founding) {
  const [organizationId, memberId] = [newId(), newId()];
  await rows.organization.create({ data: { id: organizationId, name, plan: defaultPlan } });
  await rows.member.create({ data: { id: memberId, organizationId, role: "owner", ...owner } });
  const author = { organizationId, memberId, sourceAddress, operation: "create_organization" };
  await rows.changeRecord.create({ data: changeRecordRow(author, { targetId: organizationId, after: { name } }) });
  return { organizationId, memberId };
}
