import { isPasswordCorrect } from "@/server/platform/crypto/passwords";
import { digest, newToken } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import type { Core } from "../core";
import { emailField } from "./account-fields";
import type { Caller } from "./caller";

// Sessions live in the database, so signing out ends them at once and on every replica.

export const sessionLifetimeSeconds = 14 * 24 * 60 * 60;

/** Answers the new session's token. */
export async function signIn(
  core: Core,
  attempt: { email: string; password: string; address: string },
): Promise<string> {
  const { client } = core.database;
  const email = emailField.safeParse(attempt.email).data ?? "";
  const forgive = await core.signInThrottle.admit(email, attempt.address);
  const account = await client.account.findUnique({
    where: { email },
    include: { members: { orderBy: { createdAt: "asc" }, take: 1 } },
  });
  const member = account?.members[0];
  if (!(await isPasswordCorrect(attempt.password, account?.passwordHash)) || !account || !member) {
    throw new ToolgateError("UNAUTHENTICATED", "The email or password is wrong.");
  }
  await forgive();

  const token = newToken("tgs");
  const expiresAt = new Date(Date.now() + sessionLifetimeSeconds * 1000);
  await client.session.deleteMany({ where: { expiresAt: { lte: new Date() } } });
  await client.session.create({
    data: { tokenHash: digest(token), accountId: account.id, memberId: member.id, expiresAt },
  });
  return token;
}

export async function callerOfSession(core: Core, token: string): Promise<Caller | undefined> {
  const session = await core.database.client.session.findUnique({
    where: { tokenHash: digest(token), expiresAt: { gt: new Date() } },
    select: { member: { select: { id: true, organizationId: true } } },
  });
  return session ? core.callers.ofMember(session.member.organizationId, session.member.id) : undefined;
}

export async function moveSession(core: Core, token: string, memberId: string): Promise<void> {
  await core.database.client.session.updateMany({ where: { tokenHash: digest(token) }, data: { memberId } });
}

export async function signOut(core: Core, token: string): Promise<void> {
  await core.database.client.session.deleteMany({ where: { tokenHash: digest(token) } });
}
