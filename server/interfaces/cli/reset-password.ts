import { normalizeEmail } from "@/server/core/identity/account-fields";
import { resetLifetimeMinutes, resetLink } from "@/server/core/identity/reset-link";
import { publicUrlOf, type Config } from "@/server/platform/config";
import { StartupError } from "@/server/platform/errors";
import { openStorage } from "@/server/platform/storage";

/** For whoever holds the server's settings and files. It works beside a running server. */
export async function printResetLink(config: Config, email: string): Promise<void> {
  const storage = await openStorage(config, "visitor");
  try {
    const account = await storage.database.client.account.findUnique({ where: { email: normalizeEmail(email) } });
    if (!account) throw new StartupError(`No account has the address ${email}.`);
    const link = resetLink(storage.keyring, publicUrlOf(config), account);
    console.log(`With the server running, open this link within ${resetLifetimeMinutes} minutes:\n\n  ${link}\n`);
  } finally {
    await storage.close();
  }
}
