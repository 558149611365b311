import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { stopSignals } from "@/scripts/lib/run-command.js";
import { ScriptError } from "@/scripts/lib/script-error.js";
import { messageOf } from "@/server/platform/errors";
import { Instance } from "./instance";
import { seed } from "./seed";
import { emails } from "./seed-people";
import { trickleCalls } from "./trickle";
import { Upstreams } from "./upstreams";

function readPort(): string {
  try {
    return parseArgs({ options: { port: { type: "string", default: "0" } } }).values.port;
  } catch (error) {
    throw new ScriptError(`${messageOf(error)}\nUsage: npm run demo [-- --port PORT]`);
  }
}

const port = readPort();
const dataDir = mkdtempSync(join(tmpdir(), "toolgate-demo-"));
const instance = new Instance(dataDir, port);

// However this process ends, the server and its data go with it. The data is worthless, so nothing waits for a drain.
process.on("exit", () => {
  instance.kill();
  rmSync(dataDir, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of stopSignals) process.on(signal, () => process.exit());

console.error("Filling a demo with samples…");
const upstreams = new Upstreams();
const [address] = await Promise.all([instance.whenReady(), upstreams.start()]);
// The owner is also the operator, who can start programs, so the password is no fixed one.
const password = randomBytes(9).toString("hex");
const { people, callCount } = await seed(address, upstreams, dataDir, password);

console.log(`
The demo is ready at ${address.url}/overview

  Email     ${emails.owner}  (or ${emails.admin}, ${emails.member})
  Password  ${password}

Call a tool as the Sample Support Agent. The same key works for MCP, at ${address.url}/mcp.

  curl ${address.url}/api/v1/tools/call/helpdesk_search_tickets \\
    -H "Authorization: Bearer ${people.members.support.api_key}" \\
    -H "Content-Type: application/json" -d '{"arguments":{"query":"open"}}'

It holds ${callCount.toLocaleString("en")} sample calls. Ctrl+C stops it and deletes ${dataDir}.`);

void trickleCalls(address.url, people);
await instance.exited;
// A terminal's Ctrl+C reaches the server too, which then ends well.
if (!instance.endedWell) throw new ScriptError("The demo's server has stopped. See its output above.");
process.exit();
