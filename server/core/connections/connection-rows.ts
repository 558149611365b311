import type { z } from "zod";
import type { Keyring } from "@/server/platform/crypto/keyring";
import type { Connection } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import type { HeldCredential } from "@/server/providers/credential";
import { isSameAccount, type Account } from "@/server/providers/oauth/account";
import type { Guarded } from "../access/escalation-guard";
import type { Changing } from "../audit/change";
import type { CatalogService } from "../catalog/catalog";
import { isVisible } from "../catalog/lookup";
import { originOf, type ServiceSource } from "../catalog/service-source";
import { voidPending } from "../consent/void-pending";
import { storedAs } from "../networks/resolver";
import type { OperationContext } from "../operations/operation";
import type { Topic } from "../tenancy/tenants";
import { voidConsentThrough } from "../workflows/schedules/void-consent";
import { mayUseConnection, nameOf, ruleAllows } from "./connection-access";
import { topicOf, type SavedConnection } from "./connection-view";
import { openCredential, sealCredential } from "./sealed-access";
import type { CheckStatus, connectionRow } from "./shapes";

const maxConnectionsEach = 50;

/** How the history holds a connection. */
export const recordedConnection = (service: string, row: Connection) => ({
  service,
  name: nameOf(row),
  connected_as: row.connectedAs,
  ownership: row.memberId === null ? "shared" : "personal",
});

export const connectionChange = ({ id, memberId }: Connection) =>
  ({ type: "connection", targetId: id, subjectId: memberId ?? undefined }) as const;

export function describeConnection(
  { core, caller }: OperationContext,
  service: CatalogService,
  saved: SavedConnection,
): z.output<typeof connectionRow> {
  const credential = openCredential(core.keyring, saved, originOf(service.link.source));
  return {
    connection_id: saved.id,
    service: service.name,
    name: nameOf(saved),
    connected_as: saved.connectedAs,
    ownership: saved.memberId === null ? "shared" : "personal",
    auth_type: credential?.type ?? null,
    stored_as: storedAs({ credential }),
    scopes: credential && "client" in credential ? credential.tokens?.scopes : undefined,
    status: saved.hasLapsed || !credential ? "reauth_required" : (saved.status as CheckStatus | null),
    checked_at: saved.checkedAt?.toISOString() ?? null,
    created_at: saved.createdAt.toISOString(),
    supports_account_selection:
      mayUseConnection(caller, saved) && ruleAllows(service.connectionRule, saved) && isVisible(caller, service),
  };
}

interface Written extends Partial<Account> {
  credential: HeldCredential;
  name?: string;
  /** Null for a shared one. */
  memberId: string | null;
  isServiceAuth?: boolean;
  /** The service's probe has just succeeded with it. */
  isVerified?: boolean;
}

/** Adds a connection, or gives `existing` another credential and leaves who may use it as it is. */
export async function writeConnection(
  guarded: Guarded,
  keyring: Keyring,
  { id: serviceId, source }: { id: string; source: ServiceSource },
  { credential, name, memberId, isServiceAuth = false, isVerified, connectedAs = null, accountId = null }: Written,
  existing?: Connection,
): Promise<Connection> {
  const { rows, author } = guarded;
  const id = existing?.id ?? newId();
  const data = {
    sealedCredential: sealCredential(keyring, id, credential, originOf(source)),
    name,
    connectedAs,
    accountId,
    status: isVerified ? "verified" : null,
    checkedAt: isVerified ? new Date() : null,
  };
  if (existing) {
    // Consent was given for the account that it held.
    await voidPending(guarded, { connectionId: id }, "Its connection was given another credential.");
    // A schedule outlives sign-ins, so renewing one must not stop it.
    const isKept =
      isSameAccount(existing, data) ??
      JSON.stringify(openCredential(keyring, existing, originOf(source))) === JSON.stringify(credential);
    if (!isKept) await voidConsentThrough(guarded, existing);
    const untried = { hasLapsed: false, leasedUntil: null };
    const raised = { revision: { increment: 1 }, version: { increment: 1 } };
    return rows.connection.update({ where: { id }, data: { ...data, ...untried, ...raised } });
  }
  if ((await rows.connection.count({ where: { serviceId, memberId } })) >= maxConnectionsEach)
    throw new ToolgateError(
      "TOO_LARGE",
      `That would be over ${maxConnectionsEach} connections to one service. Remove one first.`,
    );
  // A built-in service is open to everyone for their own accounts, which says nothing of the organization's.
  const audience = source.kind === "builtin" ? "admins" : "everyone";
  const organizationId = author.organization.id;
  return rows.connection.create({
    data: { ...data, id, organizationId, serviceId, memberId, isServiceAuth, audience },
  });
}

/** The connection that a service's `auth` stands for. With no credential, it removes it. The caller raises the link's revision. */
export async function replaceServiceAuth(
  guarded: Guarded,
  keyring: Keyring,
  service: { id: string; source: ServiceSource },
  credential: HeldCredential | undefined,
): Promise<void> {
  const where = { serviceId: service.id, isServiceAuth: true };
  if (!credential) {
    const { count } = await guarded.rows.connection.deleteMany({ where });
    if (count > 0) await voidConsentThrough(guarded, { serviceId: service.id, memberId: null });
    return;
  }
  const existing = (await guarded.rows.connection.findFirst({ where })) ?? undefined;
  await writeConnection(guarded, keyring, service, { credential, memberId: null, isServiceAuth: true }, existing);
}

/** What another credential, or its end, makes stale. */
export function topicsOfCredential(held: { memberId: string | null; isServiceAuth?: boolean }): Topic[] {
  return held.isServiceAuth ? [topicOf(held), "catalog"] : [topicOf(held)];
}

/** A service's own link holds the credential of its `auth`. */
export async function relinkIfServiceAuth({ rows }: Changing, { serviceId, isServiceAuth }: Connection): Promise<void> {
  const data = { revision: { increment: 1 }, linkRevision: { increment: 1 } };
  if (isServiceAuth) await rows.service.update({ where: { id: serviceId }, data });
}
