import { execFile } from "node:child_process";
import { inProject } from "@/scripts/lib/project";
import type { Operation } from "@/server/core/operations/operation";
import type { Fields, Stage } from "./stage";

/** Runs the operation's subcommand, and answers the body that it prints. */
export function runCommand({ url, site }: Stage, operation: Operation, { file, ...input }: Fields): Promise<unknown> {
  const words = [operation.name.replaceAll("_", "-"), "--json", "--input", JSON.stringify(input)];
  const env = { TOOLGATE_URL: url, TOOLGATE_API_KEY: site.notes.apiKey, TOOLGATE_CONFIG_DIR: site.folder };
  return new Promise((resolve, reject) => {
    const child = execFile(
      process.execPath,
      [inProject("bin", "toolgate.js"), ...words, ...(operation.takesFile ? ["-"] : [])],
      { env: { ...env, NODE_ENV: "production" }, maxBuffer: Infinity },
      (error, stdout, stderr) => {
        if (error && !stdout.startsWith("{")) reject(new Error(stderr.trim()));
        else resolve(operation.givesFile && !error ? {} : JSON.parse(stdout));
      },
    );
    child.stdin?.end(file);
  });
}
