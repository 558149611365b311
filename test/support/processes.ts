import { readFileSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export const stdioServer = join(import.meta.dirname, "stdio-server.js");

/** An orphan that nobody has reaped yet has ended too. */
function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

export async function temporaryFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "toolgate-test-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Where the test's local servers write a line of JSON for each start and each message. */
export async function serverLog() {
  const file = join(await temporaryFolder(), "log");
  await writeFile(file, "");
  const entries = () =>
    readFileSync(file, "utf8")
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const started = (): number[] => entries().flatMap((entry) => entry.started ?? []);
  return { file, entries, started, running: () => started().filter(isRunning) };
}
