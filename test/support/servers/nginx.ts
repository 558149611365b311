import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { startProgram } from "./program";

const guide = join(import.meta.dirname, "../../../docs/scaling.md");

/** Runs the configuration that the docs give, with loopback ports in place of its addresses. */
export async function startNginx(replicaPorts: number[]) {
  const documented = /```nginx\n([^`]+)```/.exec(await readFile(guide, "utf8"))?.[1] ?? "";
  const ports = [...replicaPorts];
  const balancing = documented.replace(/server 10\.[\d.]+:3000/g, () => `server 127.0.0.1:${ports.shift()}`);
  if (ports.length > 0 || !balancing.includes("listen 80;")) throw new Error("The docs' nginx block has changed.");
  const temporaryPaths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  const server = await startProgram({
    program: "nginx",
    refusesRoot: true,
    prepare: ({ folder, port }) =>
      writeFile(
        join(folder, "nginx.conf"),
        `daemon off; master_process off; pid nginx.pid; error_log error.log;
        events { worker_connections 1024; }
        http { access_log off; ${temporaryPaths.join(" ")} ${balancing.replace("listen 80;", `listen 127.0.0.1:${port};`)} }`,
      ),
    args: ({ folder }) => ["-p", folder, "-c", "nginx.conf", "-e", "error.log"],
  });
  return { ...server, url: `http://127.0.0.1:${server.port}` };
}
