import { piecesOf } from "../pieces";
import type { Prisma } from "./generated/sqlite/client";
import type { ScopedTransaction } from "./organization-scope";

type RowOf<Model extends Prisma.ModelName> = Prisma.TypeMap["model"][Model]["operations"]["createMany"]["args"]["data"];

/**
 * `createMany` for a change that may have tens of thousands of rows, on each of which Prisma's query compiler would
 * spend several times what the database does. The rows are written as given: each names its organization, and a
 * value that is left out is null, not the schema's default.
 */
export async function insertRows<Model extends Prisma.ModelName>(
  transaction: ScopedTransaction,
  table: Model,
  rows: readonly (Exclude<RowOf<Model>, unknown[]> & { organizationId: string })[],
): Promise<void> {
  for await (const piece of piecesOf(rows as readonly Record<string, unknown>[])) {
    const columns = [...new Set(piece.flatMap((row) => Object.keys(row)))];
    const values = piece.flatMap((row) => columns.map((column) => row[column] ?? null));
    const between = values.map((_, index) => (index % columns.length === 0 ? "), (" : ", "));
    const texts = [`INSERT INTO "${table}" ("${columns.join('", "')}") VALUES (`, ...between.slice(1), ")"];
    await transaction.$executeRaw(Object.assign(texts, { raw: texts }), ...values);
  }
}
