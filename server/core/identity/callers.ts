import { LRUCache } from "lru-cache";
import { digest } from "@/server/platform/crypto/tokens";
import type { Client } from "@/server/platform/database/database";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import type { PlanName } from "../plans/plans";
import type { Tenants } from "../tenancy/tenants";
import type { Caller, Role } from "./caller";
import { limitsOfRow } from "./key-rows";

/** Turns keys and memberships into callers, from memory when it can. */
export class Callers {
  // A key never moves to another organization, so this needs no invalidation.
  private readonly organizationOfKey = new LRUCache<string, string>({ max: 50_000 });

  constructor(
    private readonly everyTenant: Client,
    private readonly tenants: Tenants,
  ) {}

  async ofKey(apiKey: string): Promise<Caller> {
    const hash = digest(apiKey);
    const organizationId = this.organizationOfKey.get(hash) ?? (await this.findOrganization(hash));
    const caller =
      organizationId &&
      (await this.tenants.cached(organizationId, "access", hash, async (rows) => {
        const key = await rows.apiKey.findFirst({ where: { hash, revokedAt: null } });
        const owner = key && (await this.ofMember(organizationId, key.memberId));
        return owner && { ...owner, key: { id: key.id, ...limitsOfRow(key) } };
      }));
    if (!caller)
      throw new ToolgateError("UNAUTHENTICATED", "The API key is wrong or was revoked. Ask an admin for a new one.");
    if (caller.key.expiresAt && caller.key.expiresAt.getTime() <= Date.now()) {
      throw new ToolgateError("UNAUTHENTICATED", `The API key expired at ${caller.key.expiresAt.toISOString()}.`);
    }
    return caller;
  }

  /** For a membership that a key or session vouches for. Ids from input go to `loadCaller`, which caches nothing. */
  ofMember(organizationId: string, memberId: string): Promise<Caller | undefined> {
    return this.tenants.cached(organizationId, "access", memberId, (rows) => loadCaller(rows, memberId));
  }

  private async findOrganization(hash: string): Promise<string | undefined> {
    const key = await this.everyTenant.apiKey.findUnique({ where: { hash }, select: { organizationId: true } });
    if (key) this.organizationOfKey.set(hash, key.organizationId);
    return key?.organizationId;
  }
}

export async function loadCaller(rows: ScopedTransaction, memberId: string): Promise<Caller | undefined> {
  const row = await rows.member.findUnique({
    where: { id: memberId },
    include: { organization: true, account: { select: { isOperator: true } } },
  });
  if (!row) return undefined;
  const rules = await rows.accessRule.findMany({ where: { subjectId: memberId } });
  const { id, name, plan } = row.organization;
  return {
    organization: { id, name, plan: plan as PlanName },
    member: {
      id: row.id,
      name: row.name,
      role: row.role as Role,
      accountId: row.accountId ?? undefined,
      isOperator: row.account?.isOperator ?? false,
      accessRules: new Map(rules.map(({ targetId, enabled }) => [targetId, enabled])),
    },
  };
}

export async function requireMember(rows: ScopedTransaction, memberId: string): Promise<Caller> {
  const member = await loadCaller(rows, memberId);
  if (!member)
    throw new ToolgateError("NOT_FOUND", `No member has the id \`${memberId}\`. Call list_users for the ids.`);
  return member;
}
