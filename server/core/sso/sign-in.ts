import type { SsoProvider } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import type { Core } from "../core";
import { callerOfSession, enterableWith, moveSession, startSession } from "../identity/sessions";
import { deadLink, findInvitation, liveInvitation } from "../people/accept-invitation";
import { findAdmission, refusal } from "./admission";
import type { Person } from "./claims";
import { accountExists, join, syncGroups, type Visitor } from "./join";

/** Answers the new session's token. */
export async function signInThrough(
  core: Core,
  { id: providerId, name }: SsoProvider,
  person: Person,
  { invitation, sourceAddress }: { invitation?: string; sourceAddress?: string },
): Promise<string> {
  const { client } = core.database;
  const identity = await client.identity.findUnique({ where: { issuer_subject: person.identity } });
  const accountId = identity?.accountId ?? newId();
  const visitor = { core, person, providerId, accountId, sourceAddress };
  if (!identity && !invitation) {
    if (!person.email)
      throw refusal(`${name} sent no usable email address. Ask the operator to add the \`email\` scope.`);
    if ((await client.account.count({ where: { email: person.email } })) > 0) throw accountExists(person.email);
  }

  const invitedTo = invitation && (await joinByLink(visitor, invitation));
  const [firstRefusal] = await visitOwnOrganizations(visitor);
  if ((await client.member.count({ where: { accountId, ...enterableWith(providerId) } })) === 0) {
    if (firstRefusal) throw firstRefusal;
    if (!identity)
      throw refusal(`No organization here is open to ${person.email ?? "you"}. Ask an admin for an invitation.`);
  }

  const token = await startSession(core, { accountId, providerId, sourceAddress });
  if (invitedTo && (await callerOfSession(core, token))?.organization.id !== invitedTo)
    await moveSession(core, token, invitedTo, sourceAddress);
  return token;
}

/** Answers the organization's id. */
async function joinByLink(visitor: Visitor, token: string): Promise<string> {
  const { organizationId, organization } = (await findInvitation(visitor.core, token)).member;
  if (organization.ssoRequired && organization.ssoProviderId !== visitor.providerId)
    throw refusal("This organization requires its own provider. Continue with that one.");
  await join(visitor, organizationId, async (rows) => {
    const where = { invitation: liveInvitation(token) };
    const waiting = await rows.member.findFirst({ where, include: { invitation: true } });
    if (!waiting?.email) throw deadLink();
    const account = await rows.account.findUnique({ where: { id: visitor.accountId } });
    if (account && account.email !== waiting.email)
      throw refusal(`This invitation is for ${waiting.email}, and you signed in as ${account.email}.`);
    return { email: waiting.email, waiting };
  });
  return organizationId;
}

/** Joins, or syncs the groups of, each organization that chose this provider. One's refusal doesn't bar the others. */
async function visitOwnOrganizations(visitor: Visitor): Promise<ToolgateError[]> {
  const { core, person, providerId, accountId } = visitor;
  const organizations = await core.database.client.organization.findMany({
    where: { ssoProviderId: providerId },
    select: { id: true, members: { where: { accountId } } },
    orderBy: { id: "asc" },
  });
  const refusals: ToolgateError[] = [];
  for (const { id, members } of organizations) {
    if (members[0]) {
      if (members[0].status === "active") await syncGroups(visitor, members[0]);
      continue;
    }
    const admit = (rows: ScopedTransaction) => findAdmission(rows, id, person, accountId);
    try {
      if (await admit(core.tenants.rows(id))) await join(visitor, id, admit);
    } catch (error) {
      if (!(error instanceof ToolgateError)) throw error;
      refusals.push(error);
    }
  }
  return refusals;
}
