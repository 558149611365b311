import { randomInt } from "node:crypto";
import { digest, newToken } from "@/server/platform/crypto/tokens";
import { isUniqueViolation } from "@/server/platform/database/database";
import type { AppCode } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import type { Core } from "../core";
import type { Caller, Scope } from "../identity/caller";
import { limitsOfRow } from "../identity/key-rows";
import { appLimits } from "./app-limits";
import { spellOut } from "./app-scopes";
import type { AppClient } from "./client-metadata";
import { findRegistered, requireSecret } from "./clients";
import { codeSpent, openGrant, type Approval } from "./grant-store";
import { refusal } from "./refusal";

// No vowels, so no words, and no letter that looks like a digit (RFC 8628).
const userCodeLetters = "BCDFGHJKLMNPQRSTVWXZ";

/** As it is shown, from however it was typed. */
export function tidyUserCode(typed: string): string {
  const letters = typed
    .normalize("NFKC")
    .toUpperCase()
    .replace(/[^A-Z0-9]/g, "");
  return `${letters.slice(0, 4)}-${letters.slice(4)}`;
}

const isPending = () => ({ status: "pending", expiresAt: { gt: new Date() } });

export async function startDevice(
  core: Core,
  client: Pick<AppClient, "id" | "name">,
  scopes: Scope[],
  address: string,
) {
  const { appCode } = core.database.client;
  await core.grants.throttles.admitStart("device codes", address);
  // The oldest make room, so that a flood of requests can't shut newcomers out.
  const surplus = await appCode.findFirst({
    where: { status: "pending" },
    orderBy: { expiresAt: "desc" },
    skip: appLimits.pendingDevices - 1,
    select: { expiresAt: true },
  });
  if (surplus) await appCode.deleteMany({ where: { status: "pending", expiresAt: { lte: surplus.expiresAt } } });
  const deviceCode = newToken("tgd");
  const data = {
    ...{ hash: digest(deviceCode), clientId: client.id, clientName: client.name, deviceAddress: address },
    askedScopes: JSON.stringify(scopes),
    status: "pending",
    expiresAt: new Date(Date.now() + appLimits.deviceCodeSeconds * 1000),
  };
  for (;;) {
    const letters = Array.from({ length: 8 }, () => userCodeLetters[randomInt(userCodeLetters.length)]);
    const userCode = tidyUserCode(letters.join(""));
    try {
      await appCode.create({ data: { ...data, userCodeHash: digest(userCode) } });
      return { deviceCode, userCode };
    } catch (error) {
      if (!isUniqueViolation(error)) throw error;
    }
  }
}

const noSuchCode = () =>
  new ToolgateError("NOT_FOUND", "That code is wrong, has expired or was used. Check it, or get a new one.");

export async function requirePendingDevice(core: Core, { member }: Caller, typed: string): Promise<AppCode> {
  const forgive = await core.grants.throttles.admitGuess(member.accountId ?? member.id);
  const where = { userCodeHash: digest(tidyUserCode(typed)), ...isPending() };
  const code = await core.database.client.appCode.findFirst({ where });
  if (!code) throw noSuchCode();
  await forgive();
  return code;
}

/** With no approval, it is denied. */
export async function decideDevice(core: Core, { hash }: AppCode, approval?: Approval): Promise<void> {
  const { count } = await core.database.client.appCode.updateMany({
    where: { hash, ...isPending() },
    data: { status: approval ? "approved" : "denied", approval: approval && JSON.stringify(approval) },
  });
  if (count === 0) throw noSuchCode();
}

/** A script wants one credential that it can keep, and commands that run at once must not race to refresh it. */
export async function pollDevice(core: Core, deviceCode: string, clientId?: string, secret?: string) {
  const hash = digest(deviceCode);
  const code = await core.database.client.appCode.findFirst({
    where: { hash, clientId: clientId && { in: [clientId, ""] }, userCodeHash: { not: null } },
  });
  if (!code) throw refusal("invalid_grant", "This device code is wrong, or is another client's. Start again.");
  const registered = await findRegistered(core, code.clientId);
  if (registered) requireSecret(registered, secret);
  if (code.status === "spent") throw codeSpent();
  if (code.status === "denied") throw refusal("access_denied", "The request was denied.");
  if (code.expiresAt.getTime() <= Date.now()) throw refusal("expired_token", "The code has expired. Start again.");
  if (code.status === "pending") {
    throw (await core.grants.throttles.isPollEarly(hash))
      ? refusal("slow_down", `Wait at least ${appLimits.pollSeconds} seconds between polls.`)
      : refusal("authorization_pending", "Nobody has approved the code yet.");
  }
  const token = newToken("tg");
  const { scopes, expiresAt } = limitsOfRow(await openGrant(core, code, digest(token)));
  return { token, scopes: spellOut(scopes), expiresAt };
}
