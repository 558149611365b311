import { digest, newToken } from "@/server/platform/crypto/tokens";
import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { applyChange } from "../audit/change";
import type { Core } from "../core";
import type { Caller } from "./caller";

// Sessions live in the database, so signing out ends them at once and on every replica.

export const sessionLifetimeSeconds = 14 * 24 * 60 * 60;

/** The memberships that a sign-in through this provider, or by password, may act in. */
export function enterableWith(providerId: string | null): Prisma.MemberWhereInput {
  return {
    status: "active",
    // The operator keeps a way in for when the provider is down.
    OR: [
      { organization: { ssoRequired: false } },
      { account: { isOperator: true } },
      ...(providerId ? [{ organization: { ssoProviderId: providerId } }] : []),
    ],
  };
}

export interface Arrival {
  accountId: string;
  /** Null for a password. */
  providerId: string | null;
  sourceAddress?: string;
}

/** For a person who has proved who they are. Answers the session's token. */
export async function startSession(core: Core, arrival: Arrival): Promise<string> {
  const { client } = core.database;
  const { accountId, providerId } = arrival;
  const memberships = await client.member.findMany({
    where: { accountId, ...enterableWith(providerId) },
    include: { organization: true },
    orderBy: { id: "asc" },
  });
  const member =
    memberships.find(({ organization }) => providerId && organization.ssoProviderId === providerId) ?? memberships[0];
  if (!member) {
    const needsSso = (await client.member.count({ where: { accountId, status: "active" } })) > 0;
    const why = needsSso
      ? "Your organization requires its single sign-on."
      : "Your membership is suspended or has ended. Ask an admin.";
    throw new ToolgateError("UNAUTHENTICATED", why);
  }
  const token = newToken("tgs");
  const expiresAt = new Date(Date.now() + sessionLifetimeSeconds * 1000);
  await enter(core, member, arrival, "sign_in", async (sessions) => {
    await sessions.deleteMany({ where: { accountId, expiresAt: { lte: new Date() } } });
    await sessions.create({
      data: { tokenHash: digest(token), accountId, memberId: member.id, providerId, expiresAt },
    });
  });
  return token;
}

export async function moveSession(
  core: Core,
  token: string,
  organizationId: string,
  sourceAddress?: string,
): Promise<void> {
  const { client } = core.database;
  const tokenHash = digest(token);
  const { accountId, providerId } = await client.session.findUniqueOrThrow({ where: { tokenHash } });
  const member = await client.member.findFirst({ where: { accountId, organizationId, ...enterableWith(providerId) } });
  if (!member) throw ssoRequired();
  await enter(core, member, { accountId, providerId, sourceAddress }, "switch_organization", (sessions) =>
    sessions.update({ where: { tokenHash }, data: { memberId: member.id } }),
  );
}

export function ssoRequired(): ToolgateError {
  const message = "That organization requires its single sign-on. Sign out, and sign in through it.";
  return new ToolgateError("PERMISSION_DENIED", message, { reason: "sso_required" });
}

type Sessions = ScopedTransaction["session"];

/** Each way into an organization is in its history. */
function enter(
  core: Core,
  member: { id: string; organizationId: string },
  arrival: Arrival,
  operation: string,
  write: (sessions: Sessions) => Promise<unknown>,
) {
  const author = {
    organizationId: member.organizationId,
    authorId: member.id,
    sourceAddress: arrival.sourceAddress,
    operation,
  };
  return applyChange(core.tenants, author, [], async ({ rows, record }) => {
    await write(rows.session);
    record({
      type: "sign_in",
      subjectId: member.id,
      after: { outcome: "success", method: arrival.providerId ? "sso" : "password" },
    });
  });
}

export function findSession(core: Core, token: string) {
  return core.database.client.session.findUnique({
    where: { tokenHash: digest(token), expiresAt: { gt: new Date() } },
  });
}

export async function callerOfSession(core: Core, token: string): Promise<Caller | undefined> {
  const session = await findSession(core, token);
  const member =
    session &&
    (await core.database.client.member.findFirst({
      where: { id: session.memberId, ...enterableWith(session.providerId) },
    }));
  return member ? core.callers.ofMember(member.organizationId, member.id) : undefined;
}

export async function signOut(core: Core, token: string): Promise<void> {
  await core.database.client.session.deleteMany({ where: { tokenHash: digest(token) } });
}
