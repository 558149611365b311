import type { Column, Table } from "@/server/platform/database/direct/direct-connection";

export function sealedColumnsOf(tables: Table[]): { table: Table; column: Column }[] {
  return tables.flatMap((table) =>
    table.columns.filter(({ name }) => name.startsWith("sealed")).map((column) => ({ table, column })),
  );
}
