import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { callEcho } from "../load";
import { McpConnection } from "../mcp-connection";
import type { Options } from "../options";
import { readCpuTimeMs, readPeakMemoryMb, resetPeakMemory } from "../process-usage";
import { readBody } from "../read-body";
import { describeMachine, formatNumber, formatTable } from "../report";
import { generateApi, seededRandom } from "../search/documents";
import { startUpstream } from "../targets/baselines";
import { launchToolgate } from "../targets/toolgate";
import { whileCalling } from "../while-calling";

const [services, toolsPerService, dimensions, searches] = [13, 1000, 1536, 500];

/** Answers at once with vectors that mean nothing, so the figures are the gateway's own share. */
async function startEndpoint(): Promise<string> {
  const random = seededRandom(1);
  const vectors = Array.from({ length: 1000 }, () =>
    JSON.stringify(Array.from({ length: dimensions }, () => Number((random() - 0.5).toFixed(9)))),
  );
  const server = createServer((request, response) => {
    void readBody(request).then((body) => {
      const { input } = JSON.parse(body) as { input: string[] };
      const data = input.map(() => `{"embedding":${vectors[Math.floor(random() * vectors.length)]}}`);
      response.end(`{"data":[${data.join()}]}`);
    });
  }).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
}

/** What an embeddings endpoint costs a large catalog, and how long another caller waits meanwhile. */
export async function runMeaningSuite({ profile }: Options): Promise<void> {
  await prepare(serverSteps);
  const { url } = (await startUpstream()).endpoint;
  const { pid, send, endpoint, echo } = await launchToolgate(url, profile);
  const source = { kind: "openapi", url: url.origin, allow_private_network: true };
  for (let seed = 0; seed < services; seed++)
    await send("POST /services", { name: `api${seed}`, spec: generateApi(seed, toolsPerService), ...source });
  const settings = { url: await startEndpoint(), model: "random", allow_private_network: true };

  async function save() {
    await send("PUT /search/embeddings", settings);
    for (let state = "computing"; state !== "ready";) {
      await sleep(100);
      ({ state } = await send<{ state: string }>("GET /search/embeddings"));
      if (state === "failing") throw new ScriptError("The stand-in endpoint failed.");
    }
  }
  async function search(expectedMode: string, count = searches) {
    for (let number = 0; number < count; number++) {
      const { mode } = await send<{ mode: string }>(`GET /tools/search?query=list+user+invoice+${number}`);
      if (mode !== expectedMode) throw new ScriptError(`A search went by ${mode}, not ${expectedMode}.`);
    }
  }
  const steps: [string, () => Promise<unknown>, number?][] = [
    ["Nothing else", () => sleep(2000)],
    ["Searches by words", () => search("keyword"), searches],
    ["Computing every vector", save],
    ["Reading them back", save],
    ["Searches, each query new", () => search("hybrid"), searches],
    ["Searches, each query known", () => search("hybrid"), searches],
  ];
  const other = await McpConnection.open(endpoint);
  await search("keyword");
  const rows = [];
  for (const [name, step, count] of steps) {
    resetPeakMemory(pid);
    const cpuBeforeMs = readCpuTimeMs(pid);
    // The other caller's calls would count as the searches' CPU.
    if (count) await step();
    const waits = count ? undefined : await whileCalling(() => callEcho(other, echo), step);
    const cpuMs = count && (readCpuTimeMs(pid) - cpuBeforeMs) / count;
    rows.push({ name, waits, cpuMs, peakMb: readPeakMemoryMb(pid) });
  }
  await other.close();
  const table = formatTable(
    [
      ["Step", ({ name }) => name],
      ["Takes s", ({ waits }) => (waits ? formatNumber(waits.seconds, 1) : "")],
      ["Slowest other call ms", ({ waits }) => (waits ? formatNumber(waits.slowestMs, 1) : "")],
      ["CPU ms a search", ({ cpuMs }) => (cpuMs ? formatNumber(cpuMs, 2) : "")],
      ["Peak resident MB", ({ peakMb }) => formatNumber(peakMb)],
    ],
    rows,
  );
  const size = `${formatNumber(services * toolsPerService)} tools of ${formatNumber(dimensions)} dimensions.`;
  console.log(`${describeMachine()} ${size}\n\n${table.join("\n")}`);
}
