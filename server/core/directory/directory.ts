import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { LRUCache } from "lru-cache";
import { handOver } from "@/server/platform/bytes";
import { ToolgateError } from "@/server/platform/errors";
import { megabyte } from "@/server/platform/limits";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { maxListedApis, type ApiList } from "./api-list";
import { registryPage } from "./mcp-registry";

const sources = {
  mcpRegistry: {
    label: "The MCP Registry",
    variable: "TOOLGATE_MCP_REGISTRY_URL",
    address: "https://registry.modelcontextprotocol.io",
    timeoutSeconds: 10,
  },
  apisGuru: {
    label: "APIs.guru",
    variable: "TOOLGATE_APIS_GURU_URL",
    address: "https://api.apis.guru/v2",
    timeoutSeconds: 20,
  },
};
type Source = keyof typeof sources;

const maxRegistryPageMegabytes = 2;
const apiListHours = 6;
const apiListHeapMegabytes = 512;

/** The two public lists of services. Nothing is asked of them until an admin searches. */
export class Directory {
  // Searches that arrive during a download share it, and the list leaves memory when it is old.
  private readonly apiLists = new LRUCache<"list", ApiList>({
    max: 1,
    ttl: apiListHours * 3_600_000,
    ttlAutopurge: true,
    fetchMethod: () => this.downloadApiList(),
  });

  /** The operator's word on each: a mirror's address, or `off`. */
  constructor(private readonly settings: Partial<Record<Source, string>>) {}

  isOn(source: Source): boolean {
    return this.settings[source] !== "off";
  }

  async registryPage(query: Record<string, string>) {
    const body = await this.download("mcpRegistry", `v0.1/servers?${new URLSearchParams(query).toString()}`);
    const expected = `a page of servers of at most ${maxRegistryPageMegabytes} MB`;
    if (body.length > maxRegistryPageMegabytes * megabyte) throw unreadable("mcpRegistry", expected);
    try {
      return registryPage.parse(JSON.parse(body.toString()));
    } catch {
      throw unreadable("mcpRegistry", expected);
    }
  }

  apiList(): Promise<ApiList> {
    return this.apiLists.forceFetch("list");
  }

  /** Read in a thread: parsing its megabytes here would stall every caller. */
  private async downloadApiList(): Promise<ApiList> {
    const body = await this.download("apisGuru", "list.json");
    const worker = new Worker(new URL("./api-list.worker.js", import.meta.url), {
      workerData: body,
      transferList: handOver(body),
      resourceLimits: { maxOldGenerationSizeMb: apiListHeapMegabytes },
    });
    const [list] = (await once(worker, "message").catch(() => {
      throw unreadable("apisGuru", `a list of at most ${maxListedApis.toLocaleString("en")} APIs`);
    })) as [ApiList];
    return list;
  }

  private async download(source: Source, path: string): Promise<Buffer> {
    const { label, variable, address, timeoutSeconds } = sources[source];
    if (!this.isOn(source))
      throw new ToolgateError("CONFLICT", `${label} is turned off here. The operator sets that with ${variable}.`);
    const mirror = this.settings[source];
    const url = new URL(path, (mirror ?? address).replace(/\/?$/, "/"));
    // A mirror is the operator's own choice, so it may be on their network.
    const http = new OutboundClient({ origin: url.origin, allowPrivateNetwork: mirror !== undefined });
    const headers = { accept: "application/json", "accept-encoding": "gzip" };
    try {
      const { status, body } = await http.send({ url, method: "GET", headers, deadline: deadlineIn(timeoutSeconds) });
      if (status === 200) return body;
      throw new ToolgateError("UPSTREAM_ERROR", `It answered HTTP ${status}.`, { upstream_status: status });
    } catch (error) {
      if (!(error instanceof ToolgateError)) throw error;
      const code = error.code === "UPSTREAM_TIMEOUT" ? error.code : "UPSTREAM_ERROR";
      const cause = code === "UPSTREAM_TIMEOUT" ? `It gave no answer in ${timeoutSeconds} seconds.` : error.message;
      throw new ToolgateError(code, `${label} can't be searched now. ${cause}`, error.details, { retryable: true });
    } finally {
      void http.close();
    }
  }
}

function unreadable(source: Source, expected: string): ToolgateError {
  const { label, variable } = sources[source];
  const message = `${label} answered with something other than ${expected}. The operator can check ${variable}.`;
  return new ToolgateError("UPSTREAM_ERROR", message);
}
