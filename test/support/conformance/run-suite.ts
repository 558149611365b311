import { execFile } from "node:child_process";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { request as httpRequest } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { currentRevision } from "@/server/platform/mcp-protocol";
import { startLocalServer } from "../local-server";

export interface Check {
  id: string;
  status: "SUCCESS" | "FAILURE" | "WARNING" | "SKIPPED" | "INFO";
  errorMessage?: string;
}

const installed = join(import.meta.dirname, "../../../node_modules/@modelcontextprotocol/conformance/dist/index.js");

/** Later releases need a newer Node than the gateway does, so the variable holds a whole command. */
const [program = "", ...words] = process.env.TOOLGATE_TEST_CONFORMANCE?.split(" ") ?? [process.execPath, installed];

/** Answers what it printed. Its exit code counts the scenarios that don't apply, and so says nothing. */
const runCommand = (...more: string[]) =>
  new Promise<string>((resolve) => execFile(program, [...words, ...more], (_error, stdout) => resolve(stdout)));

/** The suite can't send a header, so this adds the key, and changes nothing else. */
function startKeyRelay(gatewayUrl: string, apiKey: string) {
  return startLocalServer(({ method, url: path, headers, bytes }, response) => {
    const relayed = httpRequest(gatewayUrl, { method, path, headers: { ...headers, "x-api-key": apiKey } }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    response.on("close", () => relayed.destroy());
    relayed.on("error", () => response.destroy()).end(bytes);
  });
}

async function runScenarios(url: string, flags: string[]): Promise<[string, Check[]][]> {
  const folder = await mkdtemp(join(tmpdir(), "toolgate-conformance-"));
  try {
    const printed = await runCommand("server", "--url", url, "--suite", "all", "--output-dir", folder, ...flags);
    const results = await readdir(folder);
    // By what it says that it ran, so that a scenario which left no result is an error.
    const scenarios = [...printed.matchAll(/^=== Running scenario: (\S+) ===$/gm)].map(([, name]) => name as string);
    return await Promise.all(
      scenarios.map(async (scenario): Promise<[string, Check[]]> => {
        const result = results.find((name) => name.replace(/-\d{4}-\d\d-\d\dT.*/, "") === `server-${scenario}`);
        return [scenario, JSON.parse(await readFile(join(folder, result ?? scenario, "checks.json"), "utf8"))];
      }),
    );
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Each server scenario's checks. One that both eras have is run in both, where the release knows them. */
export async function runConformanceSuite(gatewayUrl: string, query: string, apiKey: string) {
  const relay = await startKeyRelay(gatewayUrl, apiKey);
  try {
    const url = `${relay.origin}/mcp${query}`;
    const knowsBothEras = (await runCommand("list", "--server")).includes(currentRevision);
    const results = await runScenarios(url, []);
    if (knowsBothEras) results.push(...(await runScenarios(url, ["--spec-version", currentRevision])));
    const checksOf = new Map<string, Check[]>();
    for (const [scenario, checks] of results) checksOf.set(scenario, [...(checksOf.get(scenario) ?? []), ...checks]);
    return checksOf;
  } finally {
    await relay.stop();
  }
}
