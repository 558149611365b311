import { z } from "zod";
import { hashPassword } from "@/server/platform/crypto/passwords";
import { digest } from "@/server/platform/crypto/tokens";
import type { Account } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { recordAccountEvent } from "../audit/account-events";
import type { Core } from "../core";
import { lineField } from "../operations/fields";
import { defineOperation, overwrites, type Origin } from "../operations/operation";
import { definePublicOperation } from "../operations/public-operation";
import { identityDigest } from "../sso/claims";
import { emailField, passwordField } from "./account-fields";
import { readResetToken, resetLifetimeMinutes, resetLink } from "./reset-link";
import { checkPassword } from "./sign-in";

// Only its owner changes a password. An admin who could reset one could act as that person, in other organizations too.

/**
 * Ends every session but `keptSession`. Answers false if the password was changed meanwhile.
 * A reset keeps none, and also unlinks the identities that may be someone else's: whoever holds an invitation's link
 * can make an account under its address, and must not keep a way in once the address's owner has taken it over.
 */
async function replacePassword(
  core: Core,
  account: Account,
  password: string,
  operation: string,
  origin: Origin,
  keptSession = "",
): Promise<boolean> {
  const data = { passwordHash: await hashPassword(password) };
  const unlinked = await core.database.client.$transaction(async (rows) => {
    const { count } = await rows.account.updateMany({
      where: { id: account.id, passwordHash: account.passwordHash },
      data,
    });
    if (count === 0) return undefined;
    await rows.session.deleteMany({ where: { accountId: account.id, tokenHash: { not: digest(keptSession) } } });
    if (keptSession) return [];
    const where = { accountId: account.id, provesAddress: false };
    const identities = await rows.identity.findMany({ where, select: { issuer: true, subject: true } });
    await rows.identity.deleteMany({ where });
    return identities;
  });
  if (!unlinked) return false;
  const event = { operation, sourceAddress: origin.sourceAddress, isOwnAct: true };
  await recordAccountEvent(core, account.id, { ...event, type: "password" });
  for (const before of unlinked)
    await recordAccountEvent(core, account.id, { ...event, type: "sso", targetId: identityDigest(before), before });
  return true;
}

export const changePassword = defineOperation({
  name: "change_password",
  description: "Change your own password. Your other sessions end.",
  input: z.strictObject({ current_password: z.string().max(1024), new_password: passwordField }),
  output: z.object({ email: z.string() }),
  scope: null,
  action: null,
  annotations: overwrites,
  async run({ core, caller, origin }, input) {
    const account = await core.database.client.account.findUniqueOrThrow({ where: { id: caller.member.accountId } });
    const wrongPassword = invalidArgument("current_password", "is wrong");
    await checkPassword(core, {
      email: account.email,
      password: input.current_password,
      address: origin.sourceAddress ?? "",
    }).catch((error: unknown) => {
      // The session is fine, so this must not read as being signed out.
      throw error instanceof ToolgateError && error.code === "UNAUTHENTICATED" ? wrongPassword : error;
    });
    if (!(await replacePassword(core, account, input.new_password, "change_password", origin, origin.sessionToken)))
      throw wrongPassword;
    return { email: account.email };
  },
});

export const requestPasswordReset = definePublicOperation({
  name: "request_password_reset",
  input: z.strictObject({ email: emailField }),
  readOnly: false,
  async run({ core, origin }, { email }) {
    if (!core.mailer.isConfigured) return { mail_configured: false };
    await core.signInThrottle.admit(`reset ${email}`, origin.sourceAddress ?? "");
    const account = await core.database.client.account.findUnique({ where: { email } });
    // Someone with no password signs in through a provider, and a mailbox must not be a way around it.
    if (account?.passwordHash) {
      const link = resetLink(core.keyring, core.publicUrl, account);
      const text = `Open this link to choose a new password:\n\n${link}\n\nIt works once, for ${resetLifetimeMinutes} minutes. If you didn't ask for it, ignore this mail.\n`;
      // Not awaited, so the answer doesn't tell which addresses have an account.
      void core.mailer.send({ to: email, subject: "Reset your Toolgate password", text });
    }
    return { mail_configured: true };
  },
});

export const resetPassword = definePublicOperation({
  name: "reset_password",
  input: z.strictObject({ token: lineField(1000), password: passwordField }),
  readOnly: false,
  async run({ core, origin }, { token, password }) {
    const claim = readResetToken(core.keyring, token);
    const account = claim && (await core.database.client.account.findUnique({ where: { id: claim.accountId } }));
    if (
      !account ||
      !claim.fits(account) ||
      !(await replacePassword(core, account, password, "reset_password", origin))
    ) {
      throw new ToolgateError("NOT_FOUND", "This link was used or has expired. Ask for a new one.");
    }
    return { email: account.email };
  },
});
