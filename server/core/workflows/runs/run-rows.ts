import type { SqlValue } from "@/server/platform/database/database";
import type { WorkflowRun } from "@/server/platform/database/generated/sqlite/client";
import { parseJson, stringifyJson } from "@/server/platform/json";
import type { Core } from "../../core";
import { runLimits } from "./limits";
import type { LiveRun, Progress, Run, RunRow } from "./run";

// A run's own writes are single statements, off the event loop. Each names the state that it expects, which is all
// that keeps two replicas, or a replica and a cancellation, from undoing each other's work.

type Columns = Partial<WorkflowRun>;
type Part = "brief" | "payloads";

const bindingOf = (id: string, part: Part) => `workflow run ${id} ${part}`;

export const leaseEnd = () => new Date(Date.now() + runLimits.leaseSeconds * 1000);

export const withoutPayloads = { sealedBrief: true, sealedPayloads: true } as const;

export const runOfRow = (row: RunRow): Run => ({
  ...row,
  status: row.status as Run["status"],
  progress: JSON.parse(row.progress) as Progress,
});

export async function loadRun(
  { tenants, keyring }: Core,
  organizationId: string,
  id: string,
): Promise<Run | undefined> {
  const found = await tenants.rows(organizationId).workflowRun.findUnique({ where: { id } });
  if (!found) return undefined;
  const { sealedBrief, sealedPayloads, ...row } = found;
  const open = (sealed: string | null, part: Part): unknown =>
    sealed === null ? undefined : parseJson(keyring.open(sealed, bindingOf(id, part)), Infinity);
  const [brief, payloads] = [open(sealedBrief, "brief"), open(sealedPayloads, "payloads")];
  return { ...runOfRow(row), brief: brief as Run["brief"], payloads: payloads as Run["payloads"] };
}

/** The columns that say how far it is. */
export function stateColumns({ keyring }: Core, { id, progress, payloads }: LiveRun) {
  return {
    progress: JSON.stringify(progress),
    sealedPayloads: keyring.seal(stringifyJson(payloads), bindingOf(id, "payloads")),
  };
}

/** False if another run has its `startKey`. */
export async function insertRun(core: Core, run: LiveRun): Promise<boolean> {
  const sealedBrief = core.keyring.seal(stringifyJson(run.brief), bindingOf(run.id, "brief"));
  const row = Object.entries({ ...run, ...stateColumns(core, run), sealedBrief }).filter(
    ([name]) => name !== "brief" && name !== "payloads",
  );
  const sql = `INSERT INTO "WorkflowRun" (${row.map(([name]) => `"${name}"`).join()})
    VALUES (${row.map(() => "?").join()}) ON CONFLICT ("startKey") DO NOTHING`;
  const values = row.map(([, value]) => value as SqlValue);
  return (await core.database.writeAside(sql, values)) === 1;
}

/** False if the row is not as `expected`. */
export async function updateRun(
  { database }: Core,
  expected: Columns & { id: string },
  data: Columns,
): Promise<boolean> {
  const equal = (columns: Columns) => Object.keys(columns).map((name) => `"${name}" = ?`);
  const sql = `UPDATE "WorkflowRun" SET ${equal(data).join()} WHERE ${equal(expected).join(" AND ")}`;
  return (await database.writeAside(sql, [...Object.values(data), ...Object.values(expected)])) === 1;
}

const lease = `UPDATE "WorkflowRun" SET "holder" = ?, "dueAt" = ?, "waitingFor" = NULL,
    "status" = CASE "status" WHEN 'waiting' THEN 'running' ELSE "status" END
  WHERE "id" = ? AND "dueAt" <= ?`;

/** Of the replicas that race for a due run, one gets it. */
export async function leaseRun(core: Core, organizationId: string, id: string, holder: string) {
  const isWon = (await core.database.writeAside(lease, [holder, leaseEnd(), id, new Date()])) === 1;
  const run = isWon ? await loadRun(core, organizationId, id) : undefined;
  return run?.holder === holder ? run : undefined;
}

/** Each organization's longest due, then each one's second, and so on. */
export function findDueRuns({ database }: Core, count: number) {
  return database.client.$queryRaw<{ id: string; organizationId: string }[]>`
    SELECT "id", "organizationId" FROM (
      SELECT "id", "organizationId", "dueAt", ROW_NUMBER() OVER (PARTITION BY "organizationId" ORDER BY "dueAt") AS "turn"
      FROM "WorkflowRun" WHERE "dueAt" <= ${new Date()}
    ) AS "due" ORDER BY "turn", "dueAt" LIMIT ${count}`;
}
