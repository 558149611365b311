import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cacheFolder } from "@/scripts/lib/project";
import { runNpm } from "@/scripts/lib/run-command";
import { ScriptError } from "@/scripts/lib/script-error";
import { benchServer, startProcess } from "../processes";
import { directEcho, type Target } from "./target";

export const mcpProxyVersion = "6.11.8";
const host = "127.0.0.1";

/** Into a folder of its own, since it is no dependency of Toolgate. */
async function installMcpProxy(): Promise<string> {
  const folder = join(cacheFolder, `mcp-proxy-${mcpProxyVersion}`);
  const command = join(folder, "node_modules", ".bin", "mcp-proxy");
  if (!existsSync(command)) {
    console.error(`Installing mcp-proxy ${mcpProxyVersion}…`);
    const flags = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    await runNpm(["install", `mcp-proxy@${mcpProxyVersion}`, ...flags], { stdout: "ignore" });
  }
  return command;
}

async function findFreePort(): Promise<number> {
  const probe = createServer().listen(0, host);
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

async function waitUntilListening(port: number): Promise<void> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const socket = connect(port, host);
    try {
      await once(socket, "connect");
      socket.destroy();
      return;
    } catch {
      await sleep(100);
    }
  }
  throw new ScriptError(`mcp-proxy did not open port ${port}.`);
}

export async function startMcpProxy(upstreamUrl: URL): Promise<Target> {
  const command = await installMcpProxy();
  const port = await findFreePort();
  const apiKey = randomUUID();
  const relay = [process.execPath, ...benchServer("stdio-relay", upstreamUrl.href)];
  const args = [command, "--host", host, "--port", String(port), "--apiKey", apiKey, "--", ...relay];
  // It prints this line before it listens.
  const { pid } = await startProcess("mcp-proxy", args, /starting server on port (\d+)/);
  await waitUntilListening(port);
  const endpoint = { url: new URL(`http://${host}:${port}/mcp`), headers: { "x-api-key": apiKey } };
  return { name: "mcp-proxy", pid, endpoint, echo: directEcho };
}
