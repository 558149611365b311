import { once } from "node:events";
import { createServer, request, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { ScriptError } from "@/scripts/lib/script-error";
import { callEcho } from "../load";
import { McpConnection } from "../mcp-connection";
import { readBody } from "../read-body";
import type { Toolgate } from "../targets/toolgate";
import { whileCalling, type Waits } from "../while-calling";
import { reviseDocument } from "./documents";

export interface Phase extends Waits {
  name: string;
}

/** Encodes at once, and sends when asked: encoding megabytes during a phase would count as the gateway's stall. */
export function preparePaste({ origin, adminKey }: Toolgate, service: object, spec: string) {
  const body = Buffer.from(JSON.stringify({ ...service, spec }));
  return async () => {
    const headers = { authorization: `Bearer ${adminKey}` };
    const sending = request(new URL("/api/v1/services", origin), { method: "POST", headers }).end(body);
    const [response] = (await once(sending, "response")) as [IncomingMessage];
    const answer = await readBody(response);
    if (response.statusCode !== 200) throw new ScriptError(`The import failed: ${answer.slice(0, 500)}`);
    return (JSON.parse(answer) as { tool_count: number }).tool_count;
  };
}

/** Takes a document through a service's life, while an agent keeps calling another service's tool. */
export async function measureStalls(toolgate: Toolgate, service: { url: string }, document: string): Promise<Phase[]> {
  const { send } = toolgate;
  const paste = preparePaste(toolgate, { ...service, name: "pasted" }, document);
  const revised = Buffer.from(reviseDocument(document));
  let served = Buffer.from(document);
  const host = createServer((_, response) => response.end(served)).listen(0, "127.0.0.1");
  await once(host.unref(), "listening");
  const spec_url = `http://127.0.0.1:${(host.address() as AddressInfo).port}/openapi`;

  const steps: Record<string, () => Promise<unknown>> = {
    "Nothing else": () => sleep(2000),
    "Import, pasted": paste,
    "Import, by URL": () => send("POST /services", { ...service, name: "large", spec_url }),
    "First search": () => send("GET /tools/search?query=update"),
    "Refresh, unchanged": () => send("POST /services/large/refresh"),
    "Refresh, all changed": () => {
      served = revised;
      return send("POST /services/large/refresh");
    },
    "Accept all changes": async () => {
      const { version } = await send<{ version: string }>("GET /services/large/changes?limit=1");
      await send("POST /services/large/changes/review", { decision: "accept", version });
    },
    "Edit one tool": async () => {
      const { tools } = await send<{ tools: [{ name: string }] }>("GET /services/large/tools?limit=1");
      await send(`PATCH /tools/${tools[0].name}/settings`, { tips: "Edited." });
    },
    Delete: () => send("DELETE /services/large"),
  };

  const connection = await McpConnection.open(toolgate.endpoint);
  for (let warmup = 0; warmup < 1000; warmup++) await callEcho(connection, toolgate.echo);
  const phases: Phase[] = [];
  for (const [name, step] of Object.entries(steps))
    phases.push({ name, ...(await whileCalling(() => callEcho(connection, toolgate.echo), step)) });
  await connection.close();
  host.close().closeAllConnections();
  return phases;
}
