import { ScriptError } from "@/scripts/lib/script-error";
import { McpConnection } from "./mcp-connection";
import { readCpuTimeMs } from "./process-usage";
import { median, quantile } from "./statistics";
import type { EchoTool, Target } from "./targets/target";

export interface Sample {
  calls: number;
  callsPerSecond: number;
  medianMs: number;
  p99Ms: number;
  cpuMsPerCall: number;
}

let messagesSent = 0;

/** Every message is new, so neither a cache nor another caller's reply can pass for the answer. */
export async function callEcho(connection: McpConnection, echo: EchoTool): Promise<void> {
  const message = `hello ${++messagesSent}`;
  const result = await connection.request("tools/call", echo.toCall(message));
  const { isError, content } = result as { isError?: boolean; content?: { text?: string }[] };
  const text = content?.[0]?.text;
  if (isError || !text || echo.fromPayload(JSON.parse(text)) !== message) {
    throw new Error(`Expected the echo of "${message}", but got ${JSON.stringify(result)}`);
  }
}

async function measure(target: Target, connections: McpConnection[], seconds: number): Promise<Sample> {
  const latenciesMs: number[] = [];
  const cpuMsBefore = readCpuTimeMs(target.pid);
  const startedAt = performance.now();
  let endsAt = startedAt + seconds * 1000;

  async function keepCalling(connection: McpConnection) {
    while (performance.now() < endsAt) {
      const sentAt = performance.now();
      await callEcho(connection, target.echo);
      latenciesMs.push(performance.now() - sentAt);
    }
  }
  try {
    await Promise.all(connections.map(keepCalling));
  } finally {
    // After a failure, this stops the other connections.
    endsAt = 0;
  }

  const calls = latenciesMs.length;
  return {
    calls,
    callsPerSecond: (calls * 1000) / (performance.now() - startedAt),
    cpuMsPerCall: (readCpuTimeMs(target.pid) - cpuMsBefore) / calls,
    medianMs: median(latenciesMs),
    p99Ms: quantile(latenciesMs, 0.99),
  };
}

/** A closed loop: each connection sends its next call when the last is answered. One failed call fails the run. */
export async function applyLoad(target: Target, connectionCount: number, seconds: number): Promise<Sample> {
  try {
    const connections = await Promise.all(
      Array.from({ length: connectionCount }, () => McpConnection.open(target.endpoint)),
    );
    const sample = await measure(target, connections, seconds);
    await Promise.all(connections.map((connection) => connection.close()));
    return sample;
  } catch (error) {
    throw new ScriptError(`A call to ${target.name} failed. ${String(error).slice(0, 1000)}`);
  }
}
