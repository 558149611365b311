import type { Keyring } from "@/server/platform/crypto/keyring";
import { digest } from "@/server/platform/crypto/tokens";

// A reset link is stored nowhere, so the command line can make one beside a running server. It names the password that
// it replaces, which makes it work once.

export const resetLifetimeMinutes = 60;
const binding = "password reset";

interface Resettable {
  id: string;
  passwordHash: string | null;
}

export function resetLink(keyring: Keyring, publicUrl: string, { id, passwordHash }: Resettable): string {
  const claims = [id, digest(passwordHash ?? ""), Date.now() + resetLifetimeMinutes * 60_000];
  return `${publicUrl}/reset-password?token=${keyring.seal(JSON.stringify(claims), binding)}`;
}

/** Nothing, for a token that is forged or has expired. */
export function readResetToken(keyring: Keyring, token: string) {
  try {
    const [accountId, replaced, expiresAt] = JSON.parse(keyring.open(token, binding)) as [string, string, number];
    const fits = (account: Resettable) => digest(account.passwordHash ?? "") === replaced;
    return expiresAt > Date.now() ? { accountId, fits } : undefined;
  } catch {
    return undefined;
  }
}
