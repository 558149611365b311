import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { newId } from "@/server/platform/ids";
import { applyChange, type Changing } from "../audit/change";
import type { Core } from "../core";
import { requireLinkWithinInviter } from "../people/accept-invitation";
import { changeGroupMembers } from "../people/groups";
import { addMember, editMember, joinTopics } from "../people/memberships";
import { refusal, type Admission } from "./admission";
import { storedIdentity, type Person } from "./claims";
import { findGroupMoves } from "./group-sync";

/** Someone whom a provider has vouched for. A newcomer's account is created with their first membership. */
export interface Visitor {
  core: Core;
  person: Person;
  providerId: string;
  accountId: string;
  sourceAddress?: string;
}

function changeFor<T>(
  { core, sourceAddress }: Visitor,
  organizationId: string,
  write: (changing: Changing) => Promise<T>,
) {
  return applyChange(core.tenants, { organizationId, sourceAddress, operation: "sso_sign_in" }, joinTopics, write);
}

/** An address proves nothing about an account, so an identity is never linked by it. */
export function accountExists(email: string) {
  return refusal(
    `An account for ${email} already exists. Sign in to it as you did before, then link this provider on your account page. If your organization allows no other sign-in, ask an owner.`,
  );
}

async function ensureAccount(rows: ScopedTransaction, { accountId: id, person }: Visitor, email: string) {
  if ((await rows.account.count({ where: { id } })) > 0) return;
  if ((await rows.account.count({ where: { email } })) > 0) throw accountExists(email);
  await rows.account.create({
    data: { id, email, isOperator: false, identities: { create: storedIdentity(person, email) } },
  });
}

async function moveGroups(changing: Changing, { person, accountId }: Visitor): Promise<void> {
  const member = await changing.rows.member.findFirst({ where: { accountId, status: "active" } });
  for (const { group, edit } of member ? await findGroupMoves(changing.rows, member, person) : [])
    await changeGroupMembers(changing, group, edit);
}

/** `admit` runs in the change's own transaction, so what it finds stays true. */
export async function join(
  visitor: Visitor,
  organizationId: string,
  admit: (rows: ScopedTransaction) => Promise<Admission | undefined>,
): Promise<void> {
  const { core, person, accountId } = visitor;
  const catalog = await core.catalogs.of(organizationId);
  await changeFor(visitor, organizationId, async (changing) => {
    const { rows } = changing;
    const admission = await admit(rows);
    if (!admission) return;
    const { email, waiting } = admission;
    await ensureAccount(rows, visitor, email);
    if ((await rows.member.count({ where: { accountId } })) > 0) throw refusal("You are already a member. Sign in.");
    if (waiting) {
      if (waiting.invitation) await requireLinkWithinInviter(rows, catalog, waiting.id, waiting.invitation.invitedById);
      await editMember(changing, waiting.id, { accountId, name: waiting.name === email ? person.name : undefined });
    } else {
      const member = { id: newId(), organizationId, accountId, email, name: person.name ?? email };
      await addMember(changing, { ...member, kind: "person", role: "member" });
    }
    // In the same change, so that nobody is a member for a moment without their groups' limits.
    const { ssoProviderId } = await rows.organization.findUniqueOrThrow({ where: { id: organizationId } });
    if (ssoProviderId === visitor.providerId) await moveGroups(changing, visitor);
  });
}

/** Looks before it changes, since a change drops the organization's caches and most sign-ins need none. */
export async function syncGroups(visitor: Visitor, member: { id: string; role: string; organizationId: string }) {
  const moves = await findGroupMoves(visitor.core.tenants.rows(member.organizationId), member, visitor.person);
  if (moves.length > 0) await changeFor(visitor, member.organizationId, (changing) => moveGroups(changing, visitor));
}
