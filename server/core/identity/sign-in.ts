import { isPasswordCorrect } from "@/server/platform/crypto/passwords";
import { ToolgateError } from "@/server/platform/errors";
import { recordAccountEvent } from "../audit/account-events";
import type { Core } from "../core";
import { emailField } from "./account-fields";
import { startSession } from "./sessions";

interface Attempt {
  email: string;
  password: string;
  address: string;
}

/** Every place that takes a password asks here, so all are throttled together. Answers the account's id. */
export async function checkPassword(core: Core, attempt: Attempt): Promise<string> {
  const email = emailField.safeParse(attempt.email).data ?? "";
  const forgive = await core.signInThrottle.admit(email, attempt.address);
  const account = await core.database.client.account.findUnique({ where: { email } });
  if ((await isPasswordCorrect(attempt.password, account?.passwordHash ?? undefined)) && account) {
    await forgive();
    return account.id;
  }
  if (account) {
    const after = { outcome: "wrong_password", method: "password" };
    await recordAccountEvent(core, account.id, {
      type: "sign_in",
      operation: "sign_in",
      sourceAddress: attempt.address,
      isOwnAct: false,
      after,
    });
  }
  throw new ToolgateError("UNAUTHENTICATED", "The email or password is wrong.");
}

/** Answers the new session's token. */
export async function signIn(core: Core, attempt: Attempt): Promise<string> {
  return startSession(core, {
    accountId: await checkPassword(core, attempt),
    providerId: null,
    sourceAddress: attempt.address,
  });
}
