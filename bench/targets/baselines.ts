import { benchServer, startProcess } from "../processes";
import { directEcho, type Target } from "./target";

async function startBaseline(name: "upstream" | "bare-proxy", ...args: string[]): Promise<Target> {
  const { pid, announced: origin } = await startProcess(name, benchServer(name, ...args), /^Listening at (\S+)/);
  return { name, pid, endpoint: { url: new URL("/mcp", origin) }, echo: directEcho };
}

export function startUpstream(): Promise<Target> {
  return startBaseline("upstream");
}

export function startBareProxy(upstreamUrl: URL): Promise<Target> {
  return startBaseline("bare-proxy", upstreamUrl.href);
}
