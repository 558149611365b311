// Presents the upstream as a stdio server, the only kind that mcp-proxy fronts. A failure ends it, and so the run.
import { request } from "node:http";
import { createInterface } from "node:readline";

const { hostname, port, pathname: path } = new URL(process.argv[2] ?? "");

const messages = createInterface(process.stdin);
messages.on("close", () => process.exit());
messages.on("line", (message) => {
  request({ hostname, port, path, method: "POST" }, (reply) => {
    // As bytes, so that a large reply holds up the others only for as long as the pipe takes.
    const chunks: Buffer[] = [];
    reply.on("data", (chunk: Buffer) => chunks.push(chunk));
    reply.on("end", () => {
      if (chunks.length === 0) return;
      process.stdout.cork();
      for (const chunk of [...chunks, "\n"]) process.stdout.write(chunk);
      process.stdout.uncork();
    });
  }).end(message);
});
