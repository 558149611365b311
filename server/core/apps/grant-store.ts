import type { ApiKey, AppCode, Prisma } from "@/server/platform/database/generated/sqlite/client";
import { dayMs } from "@/server/platform/limits";
import { applyChange } from "../audit/change";
import type { Core } from "../core";
import { keyChange } from "../identity/key-description";
import { decideKeyLimits, latestExpiryOf } from "../identity/key-minting";
import { newKeyRow } from "../identity/key-rows";
import { loadCallers } from "../identity/load-callers";
import { limitsOfAsked, type AskedLimits } from "../identity/mint-key";
import { markRevoked } from "../identity/revoke-key";
import { appLimits } from "./app-limits";
import { refusal } from "./refusal";

/** A person's yes. It becomes a grant only when the client comes for it. */
export interface Approval {
  organizationId: string;
  memberId: string;
  sourceAddress?: string;
  limits: AskedLimits;
}

export const nextIdleAt = () => new Date(Date.now() + appLimits.idleDays * dayMs);

/** The keys of the grants that have not ended. */
export function standingGrants(): Prisma.ApiKeyWhereInput {
  const ahead = { gt: new Date() };
  return {
    revokedAt: null,
    OR: [{ expiresAt: null }, { expiresAt: ahead }],
    grant: { OR: [{ idleAt: null }, { idleAt: ahead }] },
  };
}

/** Spends an approved code on a grant, whose key is found by `keyHash`. Of two requests at once, one is refused. */
export function openGrant(core: Core, code: AppCode, keyHash: string): Promise<ApiKey> {
  const { organizationId, memberId, sourceAddress, limits: asked } = JSON.parse(code.approval as string) as Approval;
  const author = { organizationId, authorId: memberId, sourceAddress, operation: "decide_authorization" };
  return applyChange(core.tenants, author, [], async ({ rows, record }) => {
    const [holder] = await loadCallers(rows, { id: memberId, status: "active" });
    if (!holder) throw refusal("invalid_grant", "The person who approved this has been suspended or removed.");

    // The organization may have tightened its rules since the approval.
    const [now, wanted] = [Date.now(), limitsOfAsked(asked)];
    if (holder.organization.forceConfirmation) wanted.requireConfirmation = true;
    wanted.expiresAt &&= new Date(Math.min(wanted.expiresAt.getTime(), latestExpiryOf(holder, now)));
    const limits = decideKeyLimits(holder, wanted, now);
    if (limits.expiresAt && limits.expiresAt.getTime() <= now)
      throw refusal("invalid_grant", "The approval has expired. Start again.");

    const { clientId, clientName: name, redirectUri, askedScopes } = code;
    const row = { ...newKeyRow({ organizationId, memberId, name, apiKey: "", limits }), hash: keyHash, clientId };
    const spent = await rows.appCode.updateMany({
      where: { hash: code.hash, status: "approved" },
      data: { status: "spent", keyId: row.id },
    });
    if (spent.count === 0) throw codeSpent();
    const key = await rows.apiKey.create({ data: row });
    await rows.grant.create({
      data: { keyId: key.id, organizationId, redirectUri, askedScopes, idleAt: redirectUri ? nextIdleAt() : null },
    });
    await rows.appClient.updateMany({ where: { id: clientId }, data: { isUsed: true } });
    record(keyChange(undefined, key));
    return key;
  });
}

export const codeSpent = () => refusal("invalid_grant", "This code has been used already. Start again.");

/** At its client's own wish, or because a spent token or code came back, which means that two parties hold it. */
export async function endGrant(
  core: Core,
  key: ApiKey,
  operation: "revoke_token" | "token_reuse",
  sourceAddress: string,
): Promise<void> {
  // Or whoever held a dead token could keep emptying the organization's caches.
  if (key.revokedAt) return;
  const own = operation === "revoke_token" && { authorId: key.memberId, keyId: key.id };
  const author = { organizationId: key.organizationId, sourceAddress, operation, ...own };
  await applyChange(core.tenants, author, ["access"], (changing) => markRevoked(changing, key.id));
}
