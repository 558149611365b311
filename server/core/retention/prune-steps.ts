import type { Core } from "../core";
import { pruneSearches } from "../search/tuning/kept-rows";
import { pruneRuns } from "../workflows/runs/prune-runs";
import { advanceMark, payloadsGoneBefore } from "./marks";
import { cutoffOf, firstMoment, firstPartOf, retentionColumns } from "./retention";

const settings = ["recordDays", "payloadDays"] as const;
type Setting = (typeof settings)[number];

// Each step is a commit of its own, which calls' records wait for on SQLite.
const callsInStep = { sqlite: 200, postgresql: 5000 };
// How far the usage figures may lag behind a long run.
const recountIntervalMs = 5000;

const inSpan = `"CallRecord" WHERE "organizationId" = ? AND "startedAt" >= ? AND "startedAt" < ?`;
const deleteRecords = `DELETE FROM ${inSpan}`;
const deletePayloads = `DELETE FROM "CallPayload" WHERE "id" IN (SELECT "id" FROM ${inSpan})`;

/**
 * Deletes what one organization no longer keeps, oldest first, and yields after each step. Any step can be repeated,
 * so a crash or another replica does no harm. The settings are read anew each time: lengthening them stops it.
 */
export async function* pruneSteps(core: Core, organizationId: string): AsyncGenerator<void> {
  const { database, tenants } = core;
  const rows = tenants.rows(organizationId);
  async function cutoff(days: Setting) {
    const retention = await rows.organization.findUnique({ where: { id: organizationId }, select: retentionColumns });
    return cutoffOf(retention?.[days] ?? null);
  }
  async function nextSpan(days: Setting, from: Date) {
    const to = await cutoff(days);
    return to && firstPartOf(rows, { from, to }, callsInStep[database.kind]);
  }

  const recount = (before: Date) => core.usage.recordsChanged(organizationId, { from: 0, to: before.getTime() });
  let recountedMs = performance.now();
  for (let span = await nextSpan("recordDays", firstMoment); span; span = await nextSpan("recordDays", span.to)) {
    // The mark comes first, so that no answer takes a pruned period for a quiet one.
    await advanceMark(database, organizationId, "recordsBefore", span.to);
    // A payload is found only through its record.
    for (const sql of [deletePayloads, deleteRecords])
      await database.writeAside(sql, [organizationId, span.from, span.to]);
    if (performance.now() - recountedMs > recountIntervalMs) {
      await recount(span.to);
      recountedMs = performance.now();
    }
    yield;
  }
  // By the mark, since a crash may have come between the last deletion and this.
  const { recordsBefore, recountedBefore } = (await rows.retentionMark.findFirst()) ?? {};
  if (recordsBefore && recordsBefore > (recountedBefore ?? firstMoment)) {
    await recount(recordsBefore);
    await advanceMark(database, organizationId, "recountedBefore", recordsBefore);
  }

  for (let span; (span = await nextSpan("payloadDays", await payloadsGoneBefore(rows)));) {
    await database.writeAside(deletePayloads, [organizationId, span.from, span.to]);
    await advanceMark(database, organizationId, "payloadsBefore", span.to);
    yield;
  }

  for (const days of settings) while (await pruneRuns(database, organizationId, days, await cutoff(days))) yield;

  const retention = await rows.organization.findUnique({ where: { id: organizationId }, select: retentionColumns });
  if (retention) await pruneSearches(database, organizationId, retention);
}
