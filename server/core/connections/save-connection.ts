import type { Connection } from "@/server/platform/database/generated/sqlite/client";
import type { HeldCredential } from "@/server/providers/credential";
import type { Account } from "@/server/providers/oauth/account";
import type { Guarded } from "../access/escalation-guard";
import { catalogOf } from "../catalog/lookup";
import { originOf } from "../catalog/service-source";
import { changedMeanwhile } from "../definitions/pending-changes";
import { holdsReference } from "../networks/resolver";
import type { OperationContext } from "../operations/operation";
import { mayUseConnection } from "./connection-access";
import {
  connectionChange,
  recordedConnection,
  relinkIfServiceAuth,
  topicsOfCredential,
  writeConnection,
} from "./connection-rows";
import { requireTarget, type Facts, type Target, type Wanted } from "./reach";
import { openSource } from "./sealed-access";

export async function factsOf(context: OperationContext): Promise<Facts> {
  return { rows: context.rows, catalog: await catalogOf(context), author: context.caller };
}

interface Arrival extends Partial<Account> {
  credential: HeldCredential;
  isVerified?: boolean;
  /** Of the service, when the credential was asked for. */
  origin: string;
  /** Which connection it replaces. It sees all of the owner's, and may refuse. */
  replaces(
    target: Target,
    held: Connection[],
    guarded: Guarded,
  ): Connection | undefined | Promise<Connection | undefined>;
}

/** Every credential that a person or an agent gives is stored here, under the same checks. */
export async function saveConnection(context: OperationContext, wanted: Wanted, arrival: Arrival) {
  const { keyring } = context.core;
  const asked = await requireTarget(await factsOf(context), wanted);
  return context.change(topicsOfCredential(asked.existing ?? asked), async (guarded) => {
    const { rows, record, author } = guarded;
    const target = await requireTarget(guarded, wanted);
    const { service, memberId } = target;
    const current = await rows.service.findUnique({ where: { id: service.id, isReady: true } });
    const source = current && openSource(keyring, current);
    if (!source || originOf(source) !== arrival.origin || current.connectionRule !== service.connectionRule)
      throw changedMeanwhile();

    const held = await rows.connection.findMany({ where: { serviceId: service.id, memberId }, orderBy: { id: "asc" } });
    const existing = await arrival.replaces(target, held, guarded);
    const written = { ...arrival, name: wanted.name, memberId };
    const row = await writeConnection(guarded, keyring, { id: service.id, source }, written, existing);
    await relinkIfServiceAuth(guarded, row);
    // It is their own credential, so they gain nothing by it.
    if (!existing && memberId === null && !mayUseConnection(author, { ...row, grantedIds: new Set() })) {
      const { organizationId, id: connectionId } = row;
      await rows.connectionGrant.create({ data: { organizationId, connectionId, subjectId: author.member.id } });
    }
    record({
      ...connectionChange(row),
      before: existing && recordedConnection(service.name, existing),
      after: {
        ...recordedConnection(service.name, row),
        auth_type: arrival.credential.type,
        ...(holdsReference({ credential: arrival.credential }) && { stored_as: "reference" }),
      },
    });
    return { row, service, isReplaced: existing !== undefined };
  });
}
