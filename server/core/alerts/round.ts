import type { Client } from "@/server/platform/database/database";
import { dayMs } from "@/server/platform/limits";
import { letCallsFinish } from "@/server/platform/pacing";
import { brokenConnections } from "./causes/connections";
import { keysExpiring } from "./causes/keys";
import { waitingChanges } from "./causes/tool-changes";
import { alertLimits } from "./limits";

const probesPerTurn = 10;

/** Whether this replica is the one to make the round that is due. A new instance has nothing to check at first. */
export async function claimRound({ alertRound }: Client, now: Date): Promise<boolean> {
  const dueAt = new Date(now.getTime() + alertLimits.checkMinutes * 60_000);
  const round =
    (await alertRound.findFirst()) ??
    (await alertRound.upsert({ where: { id: 1 }, create: { id: 1, dueAt }, update: { id: 1 } }));
  if (round.dueAt > now) return false;
  return (await alertRound.updateMany({ where: { dueAt: round.dueAt }, data: { dueAt } })).count === 1;
}

/** Those that may have news. Any other costs one look into an index, however many records it has. */
export async function* organizationsToCheck(client: Client, now: Date): AsyncGenerator<string> {
  const by: ["organizationId"] = ["organizationId"];
  const suspects = [
    await client.alert.groupBy({ by, where: { resolvedAt: null } }),
    await client.connection.groupBy({ by, where: brokenConnections }),
    await client.apiKey.groupBy({ by, where: keysExpiring(now, alertLimits.maxKeyWarningDays) }),
    await client.toolChange.groupBy({ by, where: waitingChanges }),
  ];
  const suspectIds = new Set(suspects.flat().map(({ organizationId }) => organizationId));
  const startedAt = { gte: new Date(now.getTime() - alertLimits.maxSpikeWindowMinutes * 60_000) };
  const hadCalls = (organizationId: string) =>
    client.callRecord.findFirst({
      where: { organizationId, startedAt },
      select: { id: true },
      orderBy: { startedAt: "desc" },
    });
  for (const [index, { id }] of (await client.organization.findMany({ select: { id: true } })).entries()) {
    const isSuspect = suspectIds.has(id) || (await hadCalls(id)) !== null;
    if (isSuspect) yield id;
    if (isSuspect || index % probesPerTurn === 0) await letCallsFinish(0);
  }
}

export async function forgetOldAlerts({ alert }: Client, now: Date): Promise<void> {
  await alert.deleteMany({ where: { resolvedAt: { lt: new Date(now.getTime() - alertLimits.keptDays * dayMs) } } });
}
