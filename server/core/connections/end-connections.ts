import pLimit from "p-limit";
import type { Connection } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { mapInTurns } from "@/server/platform/pacing";
import type { HeldCredential } from "@/server/providers/credential";
import { revokeTokens } from "@/server/providers/oauth/revoke";
import type { Changing } from "../audit/change";
import type { CatalogService } from "../catalog/catalog";
import { originOf, type ServiceSource } from "../catalog/service-source";
import { inChunks } from "../catalog/stored-definition";
import type { Core } from "../core";
import { voidConsentThrough } from "../workflows/schedules/void-consent";
import { connectionChange, recordedConnection } from "./connection-rows";
import { profileOf, readApp, withCurrentSecret, type OauthApp } from "./oauth-app";
import { openCredential, openSource } from "./sealed-access";

export const revocations = ["revoked", "failed", "unsupported", "still_in_use"] as const;

const concurrentRevocations = 3;

/** A credential that no connection holds any more. */
export interface Ended {
  organizationId: string;
  serviceId: string;
  connectedAs: string | null;
  credential: HeldCredential | undefined;
}

function toEnded(
  { keyring }: Core,
  source: ServiceSource,
  app: OauthApp | undefined,
  row: Omit<Ended, "credential"> & Pick<Connection, "id" | "sealedCredential">,
): Ended {
  const held = openCredential(keyring, row, originOf(source));
  return {
    ...row,
    credential: held?.type === "oauth" ? { ...held, client: withCurrentSecret(held.client, source, app) } : held,
  };
}

type Picks = { id: string } | { isServiceAuth: false } | "all" | "signed_in";

export async function findEnding(rows: ScopedTransaction, core: Core, { id, link }: CatalogService, picks: Picks) {
  const app = await readApp(rows, core.keyring, id);
  const found = await rows.connection.findMany({ where: { serviceId: id, ...(typeof picks === "object" && picks) } });
  const opened = await mapInTurns(found, (row) => ({ row, ended: toEnded(core, link.source, app, row) }));
  return opened.filter(({ ended }) => picks !== "signed_in" || ended.credential?.type === "oauth");
}

/** Deletes those of a service's connections that `picks`. Revoke what it answers once the change has committed. */
export async function endConnections(
  { rows, record }: Changing,
  core: Core,
  service: CatalogService,
  picks: Picks,
): Promise<Ended[]> {
  const ending = await findEnding(rows, core, service, picks);
  for (const { row } of ending) record({ ...connectionChange(row), before: recordedConnection(service.name, row) });
  // Or else removing a connection and adding another would do what replacing its credential can't.
  const [memberId, ...others] = new Set(ending.map(({ row }) => row.memberId));
  if (memberId !== undefined)
    await voidConsentThrough(
      { rows, record },
      { serviceId: service.id, memberId: others.length > 0 ? null : memberId },
    );
  for await (const ids of inChunks(ending.map(({ row }) => row.id)))
    await rows.connection.deleteMany({ where: { id: { in: ids } } });
  return ending.map(({ ended }) => ended);
}

/** Some providers end all of an account's tokens with any one of them, and Google's services are one provider. */
async function isStillInUse(
  { tenants, catalogs, keyring }: Core,
  { organizationId, serviceId, connectedAs }: Ended,
): Promise<boolean> {
  if (!connectedAs) return false;
  const services = [...(await catalogs.of(organizationId)).services.values()];
  const sourceOf = (id: string) => services.find((service) => service.id === id)?.link.source;
  const providerAt = (id: string, source = sourceOf(id)) => (source && profileOf(source)?.tokenUrl) ?? id;
  const twins = await tenants.rows(organizationId).connection.findMany({ where: { connectedAs } });
  return twins.some((twin) => {
    const source = sourceOf(twin.serviceId);
    // A pasted key is no part of the app's grant.
    const isSignIn = source && openCredential(keyring, twin, originOf(source))?.type === "oauth";
    return isSignIn && providerAt(twin.serviceId) === providerAt(serviceId);
  });
}

export async function revoke(core: Core, ended: Ended): Promise<(typeof revocations)[number]> {
  const { credential } = ended;
  if (credential?.type !== "oauth") return "unsupported";
  if (await isStillInUse(core, ended)) return "still_in_use";
  const { resolver } = await core.networks.homeOf(ended.organizationId);
  const client = await resolver.resolveClient(credential.client).catch(() => undefined);
  return client ? revokeTokens(client, credential.tokens) : "failed";
}

export function revokeInBackground(core: Core, ended: Ended[]): void {
  core.connections.inBackground(pLimit(concurrentRevocations).map(ended, (one) => revoke(core, one)));
}

/** For a member or a group that is going away. No transaction waits for a provider, so `revokeEnded` does the rest. */
export async function endConnectionsOf({ rows, record }: Changing, subjectId: string): Promise<void> {
  await rows.connectionGrant.deleteMany({ where: { subjectId } });
  const where = { memberId: subjectId };
  for (const row of await rows.connection.findMany({ where, include: { service: { select: { name: true } } } })) {
    const { id, organizationId, serviceId, sealedCredential, connectedAs } = row;
    await rows.endedConnection.create({ data: { id, organizationId, serviceId, sealedCredential, connectedAs } });
    record({ ...connectionChange(row), before: recordedConnection(row.service.name, row) });
  }
  await rows.connection.deleteMany({ where });
  await rows.pendingSignIn.deleteMany({ where });
}

export async function revokeEnded(core: Core): Promise<void> {
  for (const row of await core.database.client.endedConnection.findMany()) {
    const rows = core.tenants.rows(row.organizationId);
    // Of several replicas, only one deletes it.
    const { count } = await rows.endedConnection.deleteMany({ where: { id: row.id } });
    const service = count > 0 && (await rows.service.findUnique({ where: { id: row.serviceId } }));
    if (!service) continue;
    const app = await readApp(rows, core.keyring, service.id);
    await revoke(core, toEnded(core, openSource(core.keyring, service), app, row));
  }
}
