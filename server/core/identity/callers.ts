import { LRUCache } from "lru-cache";
import { digest } from "@/server/platform/crypto/tokens";
import type { Client } from "@/server/platform/database/database";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import type { Tenants, Topic } from "../tenancy/tenants";
import { noRules, type Caller } from "./caller";
import { limitsOfRow } from "./key-rows";
import { loadCallers, loadRules, type RulesLoader } from "./load-callers";

export interface CallerIds {
  organizationId: string;
  memberId: string;
  keyId: string | null;
}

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
      (await this.tenants.cached(organizationId, "access", hash, () => this.loadKnownHolder(organizationId, hash)));
    if (!caller) throw unauthenticated("The API key is wrong or was revoked. Ask an admin for a new one.");
    return requireCurrent(caller);
  }

  /** Whether a key that was just refused is a real one, revoked or expired, and so no guess. */
  wasIssued(apiKey: string): boolean {
    return this.organizationOfKey.has(digest(apiKey));
  }

  /** Who a member, or their key, is by now: for work that goes on after the request that began it. */
  async current({ organizationId, memberId, keyId }: CallerIds): Promise<Caller> {
    if (keyId === null) {
      const caller = await this.ofMember(organizationId, memberId);
      if (caller?.member.status === "active") return caller;
      throw unauthenticated("Its member has been suspended or removed.");
    }
    const held = await this.tenants.cached(organizationId, "access", `key ${keyId}`, async ({ apiKey }) => {
      const key = await apiKey.findUnique({ where: { id: keyId }, select: { hash: true, grant: true } });
      return key && { caller: await this.loadHolder(organizationId, key.hash), idleAt: key.grant?.idleAt };
    });
    if (!held?.caller) throw unauthenticated("Its API key has been revoked, or its member removed.");
    const now = new Date();
    // A refresh moves that time on without dropping the cache.
    const lapsed = { where: { id: keyId, grant: { idleAt: { lte: now } } } };
    if (held.idleAt && held.idleAt <= now && (await this.tenants.rows(organizationId).apiKey.count(lapsed)) > 0)
      throw unauthenticated("The app that it came from has been disconnected for lack of use.");
    return requireCurrent(held.caller);
  }

  /** Nothing for a revoked key. Its expiry and its member's status are left to check on each call. */
  async loadHolder(organizationId: string, hash: string) {
    return this.holderOf(organizationId, await loadKey(this.tenants.rows(organizationId), hash));
  }

  /** For a membership that a key or session vouches for. Ids from input go to `requireMember`, which caches nothing. */
  ofMember(organizationId: string, memberId: string): Promise<Caller | undefined> {
    return this.tenants.cached(organizationId, "members", memberId, async (rows) => {
      const [caller] = await loadCallers(rows, { id: memberId }, this.sharedRules(organizationId, memberId));
      return caller;
    });
  }

  /**
   * A group's or the organization's rules are held once, however many members they apply to. The member's own are
   * read afresh, since a change of them drops only that member.
   */
  private sharedRules(organizationId: string, memberId: string): RulesLoader {
    const load = async (id: string) => (await loadRules(this.tenants.rows(organizationId), [id])).get(id) ?? noRules;
    const rulesOf = (id: string) =>
      id === memberId ? load(id) : this.tenants.cached(organizationId, "members", `rules ${id}`, () => load(id));
    return async (ids) => new Map(await Promise.all(ids.map(async (id) => [id, await rulesOf(id)] as const)));
  }

  /** A change that names its members spares the keys' rows too, so that it doesn't cost every caller a query. */
  private async loadKnownHolder(organizationId: string, hash: string) {
    const held = await this.tenants.cached(organizationId, "members", keyEntryOf(hash), (rows) => loadKey(rows, hash));
    return this.holderOf(organizationId, held);
  }

  private async holderOf(organizationId: string, held: Awaited<ReturnType<typeof loadKey>>) {
    const owner = held && (await this.ofMember(organizationId, held.memberId));
    // Not a spread, for which V8 would make a new shape each time.
    return owner && Object.assign({}, owner, { key: held.key });
  }

  private async findOrganization(hash: string): Promise<string | undefined> {
    const key = await this.everyTenant.apiKey.findUnique({ where: { hash }, select: { organizationId: true } });
    if (key) this.organizationOfKey.set(hash, key.organizationId);
    return key?.organizationId;
  }
}

async function loadKey(rows: ScopedClient, hash: string) {
  const row = await rows.apiKey.findFirst({ where: { hash, revokedAt: null } });
  return row && { memberId: row.memberId, key: { id: row.id, ...limitsOfRow(row) } };
}

const keyEntryOf = (hash: string) => `key:${hash}`;

/** For a change of one key alone, so that no member and no other key need be read again. */
export async function topicsOfKey(rows: ScopedClient, id: string): Promise<Topic[]> {
  const key = await rows.apiKey.findUnique({ where: { id }, select: { hash: true } });
  return key ? ["access", `members/${keyEntryOf(key.hash)}`] : ["access"];
}

function requireCurrent(caller: Caller): Caller {
  if (caller.member.status !== "active") throw unauthenticated("The API key's member is suspended. Ask an admin.");
  const expiresAt = caller.key?.expiresAt;
  if (expiresAt && expiresAt.getTime() <= Date.now())
    throw unauthenticated(`The API key expired at ${expiresAt.toISOString()}.`);
  return caller;
}

const unauthenticated = (message: string) => new ToolgateError("UNAUTHENTICATED", message);
