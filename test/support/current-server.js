// The official SDK's server, speaking only the current revision. Run as a program, it serves stdio.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const text = (value) => ({ content: [{ type: "text", text: String(value) }] });
const read = { annotations: { readOnlyHint: true } };

/** `state` outlives the servers, of which HTTP makes one for each request. */
export function currentServer(state) {
  const server = new McpServer({ name: "current", version: "1" });
  const addGrown = () => server.registerTool("grown", read, () => text("new"));
  if (state.hasGrown) addGrown();
  server.registerTool("grow", read, () => {
    if (!state.hasGrown) addGrown();
    state.hasGrown = true;
    state.announce?.();
    return text("done");
  });
  server.registerTool("hang", read, async ({ mcpReq: { _meta, notify, signal } }) => {
    const aborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
    const params = { progressToken: _meta?.progressToken, progress: 1 };
    if (params.progressToken !== undefined) await notify({ method: "notifications/progress", params });
    await aborted;
    state.cancelled = (state.cancelled ?? 0) + 1;
    return text("cancelled");
  });
  server.registerTool("cancelled", read, () => text(state.cancelled ?? 0));
  return server;
}

if (process.argv[1] === import.meta.filename) {
  const state = {};
  serveStdio(() => currentServer(state), { legacy: "reject" });
}
