import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { CatalogTool, type CatalogService } from "@/server/core/catalog/catalog";
import { searchIndexOf } from "@/server/core/search/search-index";
import type { Tool } from "@/server/platform/database/generated/sqlite/client";
import { megabyte } from "@/server/platform/limits";
import type { Send } from "../targets/large-organization";

export interface ListedTool {
  name: string;
  service: string;
  source_name: string;
  description: string;
}

function retainedMb(): number {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc") as () => void;
  // The second one frees the buffers that the first found dead.
  collect();
  collect();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / megabyte;
}

/** Builds the gateway's index of those tools in this process, where what it retains can be told from garbage. */
export async function measureIndexMb(send: Send, listed: ListedTool[]): Promise<number> {
  const services = new Map<string, CatalogService>();
  for (const { name, service: serviceName, source_name: sourceName, description } of listed) {
    const { inputSchema } = await send<{ inputSchema: object }>(`GET /tools/${name}/schema`);
    const service =
      services.get(serviceName) ??
      ({ name: serviceName, displayName: serviceName, tools: [] } as unknown as CatalogService);
    const definition = { sourceName, description, effect: "read", inputSchema: JSON.stringify(inputSchema) };
    const row = { id: name, name, ...definition, binding: "{}", settings: "{}", missingSince: null } as Tool;
    service.tools.push(new CatalogTool(row, service));
    services.set(serviceName, service);
  }
  const tools = new Map([...services.values()].flatMap((service) => service.tools.map((tool) => [tool.name, tool])));
  const catalog = { lineage: {}, services, tools, toolsById: tools };
  const beforeMb = retainedMb();
  const view = (await searchIndexOf(catalog)).viewOf(() => true);
  const afterMb = retainedMb();
  // Used once more, so that it was still alive.
  view.rank("list", { limit: catalog.tools.size });
  return afterMb - beforeMb;
}
