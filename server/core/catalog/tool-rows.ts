import type { Tool } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { inChunks, pageSize } from "./stored-definition";

/** One service's stored tools. Callers wait for a reload, so it reads only those written since the last. */
export class ToolRows {
  private known = new Map<string, Tool>();

  constructor(
    private readonly rows: ScopedClient,
    private readonly serviceId: string,
  ) {}

  async read(): Promise<Tool[]> {
    const { rows, serviceId, known } = this;
    const listed = await rows.tool.findMany({ where: { serviceId }, select: { id: true, updatedAt: true } });
    const current = new Map<string, Tool>();
    const staleIds: string[] = [];
    for (const { id, updatedAt } of listed) {
      const row = known.get(id);
      if (row?.updatedAt.getTime() === updatedAt.getTime()) current.set(id, row);
      else staleIds.push(id);
    }
    for await (const ids of inChunks(staleIds, undefined, pageSize))
      for (const row of await rows.tool.findMany({ where: { id: { in: ids } } })) current.set(row.id, row);
    this.known = current;
    return [...current.values()];
  }
}
