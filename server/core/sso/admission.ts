import { domainToASCII } from "node:url";
import type { Invitation, Member } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { notRemoved } from "../identity/load-callers";
import { wasRemoved } from "../people/memberships";
import { identityDigest, isInProviderGroup, type Person } from "./claims";
import { ssoSettingsOf } from "./settings-operations";

export interface Admission {
  email: string;
  /** The membership to take up. With none, they get a new one. */
  waiting?: Member & { invitation: Invitation | null };
}

export const refusal = (message: string) => new ToolgateError("PERMISSION_DENIED", message);

/**
 * How someone with no link joins an organization through its own provider. Answers nothing if it has no place for
 * them, and throws if it would have but for a reason that they should hear.
 */
export async function findAdmission(
  rows: ScopedTransaction,
  organizationId: string,
  person: Person,
  accountId: string,
): Promise<Admission | undefined> {
  const { email, isEmailVerified } = person;
  if (!email) return undefined;
  const unverified = refusal(
    `Your provider has not verified ${email}. Verify it there, or ask for an invitation link.`,
  );

  const holder = await rows.member.findFirst({ where: { email, ...notRemoved }, include: { invitation: true } });
  if (holder) {
    if (holder.accountId) throw refusal(`Another account is already a member as ${email}. Ask an admin.`);
    if (!isEmailVerified) throw unverified;
    if (holder.status !== "active") throw refusal("Your membership is suspended. Ask an admin.");
    const isInvited = holder.invitation !== null && holder.invitation.expiresAt > new Date();
    if (!isInvited && holder.scimAttributes === null) throw refusal("Your invitation has expired. Ask for a new one.");
    return { email, waiting: holder };
  }

  const settings = ssoSettingsOf(await rows.organization.findUniqueOrThrow({ where: { id: organizationId } }));
  if (!settings.join_groups.some((name) => isInProviderGroup(person, name))) {
    if (!settings.join_domains.includes(domainToASCII(email.slice(email.indexOf("@") + 1)))) return undefined;
    if (!isEmailVerified) throw unverified;
  }
  if ((await rows.member.count({ where: { OR: [{ formerAccountId: accountId }, wasRemoved(email)] } })) > 0)
    throw refusal("Your membership has ended. Ask an admin for an invitation.");
  // Or else a member could unlink their identity, and come back as someone new without their limits.
  if ((await rows.changeRecord.count({ where: { type: "sso", targetId: identityDigest(person.identity) } })) > 0)
    throw refusal("This user was linked to a member's account before. Sign in to that account and link it again.");
  return { email };
}
