import type { RecordRow } from "./columns";
import { compareText } from "./group";
import type { Query, Scan } from "./scan";
import { countIn, select } from "./select";

/** A record's place in the log's order. */
export interface Position {
  startedAt: number;
  id: string;
}

const newestFirst = (a: Position, b: Position) => b.startedAt - a.startedAt || compareText(b.id, a.id);

export async function countCalls(scan: Scan, query: Query): Promise<number> {
  let count = 0;
  for await (const slice of scan.slices(query, [])) count += countIn(slice, query.filter);
  return count;
}

/**
 * The next `take` matching calls, newest first. Blocks hold no ids: they say at which instants to look.
 * On the way it saw `seen.count` matches, which are all of those from `seen.from` on.
 */
export async function findCalls(scan: Scan, query: Query, take: number, after?: Position) {
  const seen = { count: 0, from: query.to };
  const older: number[] = [];
  for await (const slice of scan.slices({ ...query, to: after?.startedAt ?? query.to }, ["times"])) {
    const places = select(slice, query.filter);
    [seen.count, seen.from] = [seen.count + places.length, slice.from];
    for (const place of places.slice(older.length - take)) older.push(slice.columns.times.at(place));
    if (older.length === take) break;
  }
  const instants = new Set(after ? [after.startedAt, ...older] : older);
  if (instants.size === 0) return { found: [], seen };
  const { rows, slice } = await scan.rowsAt([...instants], query);
  const found = Array.from(select(slice, query.filter), (place) => rows[place] as RecordRow)
    .map(({ startedAt, id }) => ({ startedAt, id }))
    .filter((position) => !after || newestFirst(after, position) < 0)
    .sort(newestFirst)
    .slice(0, take);
  return { found, seen };
}
