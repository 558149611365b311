import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { holdTools, type HeldTool } from "./held-tool";
import { declarationColumns, inChunks, pageSize } from "./stored-definition";

/** One service's stored tools. Callers wait for a reload, so it reads only those written since the last. */
export class ToolRows {
  private known = new Map<string, HeldTool>();

  constructor(
    private readonly rows: ScopedClient,
    private readonly serviceId: string,
  ) {}

  async read(): Promise<HeldTool[]> {
    const { rows, serviceId, known } = this;
    // So that whoever goes through a catalog opens each pack once.
    const orderBy = { name: "asc" } as const;
    const listed = await rows.tool.findMany({ where: { serviceId }, select: { id: true, updatedAt: true }, orderBy });
    const current = new Map<string, HeldTool>();
    const staleIds: string[] = [];
    for (const { id, updatedAt } of listed) {
      const row = known.get(id);
      if (row?.updatedAtMs === updatedAt.getTime()) current.set(row.id, row);
      else staleIds.push(id);
    }
    for await (const ids of inChunks(staleIds, undefined, pageSize)) {
      const found = await rows.tool.findMany({ where: { id: { in: ids } }, omit: declarationColumns, orderBy });
      for (const row of holdTools(found)) current.set(row.id, row);
    }
    this.known = current;
    return [...current.values()];
  }
}
