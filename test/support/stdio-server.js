// A 2025 MCP server on stdio, written by hand so that tests control how it misbehaves.
// It appends what it receives to the file named by LOG_FILE, after a line with its process id.
import { appendFileSync, existsSync } from "node:fs";
import { createInterface } from "node:readline";

const flags = process.argv.slice(2);
const log = (entry) => process.env.LOG_FILE && appendFileSync(process.env.LOG_FILE, `${JSON.stringify(entry)}\n`);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (value) => ({
  content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }],
});

log({ started: process.pid });
if (existsSync(`${process.env.LOG_FILE}.broken`)) {
  console.error("The database is gone.");
  process.exit(2);
}
if (flags.includes("--stubborn")) {
  process.on("SIGTERM", () => {});
  setTimeout(() => process.exit(), 60_000);
}

const tools = {
  describe: () => text({ pid: process.pid, cwd: process.cwd(), args: flags, env: process.env }),
  hang: ({ print }) => void (print && console.log(print)),
  crash({ stderr }) {
    process.stderr.write(stderr.replace("TOKEN", process.env.API_TOKEN), () => process.exit(3));
  },
  large: ({ bytes }) => text("é".repeat(bytes / 2)),
  nested: () => ({ structuredContent: JSON.parse(`${"[".repeat(200)}${"]".repeat(200)}`) }),
  noisy(_args, id) {
    process.stdout.write(`Listening…\r\n\n{ not json\n{"id":${id},"level":30}\n[1]\nNo line end: `);
    return text("heard");
  },
  ...(process.env.DEMAND && {
    paid: (_args, _id, meta) =>
      meta?.["x402/payment"]
        ? { ...text(meta["x402/payment"]), _meta: { "x402/payment-response": { success: true } } }
        : { ...text(process.env.DEMAND), isError: true },
  }),
  grow() {
    tools.grown = () => text("new");
    send({ method: "notifications/tools/list_changed" });
    return text("done");
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  log({ id, method, params });
  if (method === "initialize") {
    send({ id, result: { protocolVersion: "2025-06-18", capabilities: { tools: { listChanged: true } } } });
  } else if (method === "tools/list") {
    const description = `Signs in with ${process.env.API_TOKEN}`;
    send({
      id,
      result: { tools: Object.keys(tools).map((name) => ({ name, description, inputSchema: { type: "object" } })) },
    });
  } else if (method === "tools/call") {
    const result = tools[params.name](params.arguments, id, params._meta);
    if (result) send({ id, result });
  } else if (id !== undefined) {
    // As some real servers do.
    process.exit(1);
  }
}
