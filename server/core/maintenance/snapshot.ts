import type { DatabaseState } from "@/server/platform/database/direct/database-state";
import { readState } from "@/server/platform/database/direct/database-state";
import type { DirectConnection, Row, Table } from "@/server/platform/database/direct/direct-connection";
import { tablesAfter } from "@/server/platform/database/direct/tables";
import { withConnection } from "@/server/platform/database/direct/with-connection";
import { addressOf, inspectDatabase, requireKeyId, type Place } from "@/server/platform/database/locate";
import { migrationsFolderOf, migrationsNamed } from "@/server/platform/database/migrations";

export interface Batch {
  table: string;
  rows: Row[];
}

/** A whole database at one moment, from a connection or a backup. Its batches can be read once. */
export interface Snapshot extends Required<DatabaseState> {
  batches: AsyncIterable<Batch>;
}

export const tablesOf = ({ migrations }: DatabaseState): Table[] =>
  tablesAfter(migrationsNamed(migrationsFolderOf("sqlite"), migrations));

export async function* batchesIn(connection: DirectConnection, tables: Table[]): AsyncGenerator<Batch> {
  for (const table of tables) for await (const rows of connection.read(table)) yield { table: table.name, rows };
}

/** Holds up no writer. */
export async function withSnapshot<T>(place: Place, work: (snapshot: Snapshot) => Promise<T>): Promise<T> {
  requireKeyId(place, await inspectDatabase(place));
  return withConnection(addressOf(place), "read", async (connection) => {
    await connection.begin();
    const state = await readState(connection);
    return work({ ...state, secretKeyId: requireKeyId(place, state), batches: batchesIn(connection, tablesOf(state)) });
  });
}
