import { spawn } from "node:child_process";
import { once } from "node:events";
import { projectRoot } from "./project.js";

/** The server waits for calls in flight before it stops, which is too patient for a reload. */
const stopTimeoutMs = 3000;

/** Starts the built server with the dashboard in development mode, and returns the function that stops it. */
export function startDevServer() {
  const child = spawn(process.execPath, ["--enable-source-maps", "dist/main.js", "--dev"], {
    cwd: projectRoot,
    env: { ...process.env, NODE_ENV: "development", NEXT_TELEMETRY_DISABLED: "1" },
    stdio: "inherit",
  });
  const exited = once(child, "exit").then(() => {
    if (!child.killed) console.error("The server stopped. It starts again with the next change.");
  });
  return async () => {
    child.kill();
    const impatience = setTimeout(() => child.kill("SIGKILL"), stopTimeoutMs);
    await exited;
    clearTimeout(impatience);
  };
}
