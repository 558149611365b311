import fs from "node:fs";
import { dirname, join } from "node:path";
import manifest from "@/package.json";
import { megabyte } from "@/server/platform/limits";
import { failed, ok, warning, type Verdict } from "./finding";

const minOpenFiles = 4096;
const [minFreeBytes, comfortableFreeBytes] = [100 * megabyte, 1024 * megabyte];

export function checkNode(running = process.versions.node): Verdict {
  const least = manifest.engines.node.replace(">=", "");
  if (running.localeCompare(least, "en", { numeric: true }) >= 0)
    return ok(`${running}, for Toolgate ${manifest.version}.`);
  return failed(`${running} is too old.`, `Install Node ${least} or later.`);
}

/** Must run before any socket is open, since Node's report looks up the name of each one's peer. */
export function checkOpenFiles(): Verdict | undefined {
  const report = process.report.getReport() as { userLimits?: { open_files?: { soft: number | "unlimited" } } };
  const limit = report.userLimits?.open_files?.soft;
  if (limit === undefined) return undefined;
  if (limit === "unlimited" || limit >= minOpenFiles) return ok(`The limit is ${limit}.`);
  return warning(
    `The limit is ${limit}, and each call in flight takes two.`,
    `Raise it to ${minOpenFiles} or more, with \`ulimit -n\` or systemd's LimitNOFILE.`,
  );
}

const nearestFolder = (path: string): string => (fs.existsSync(path) ? path : nearestFolder(dirname(path)));

function isWritable(path: string): boolean {
  try {
    fs.accessSync(path, fs.constants.R_OK | fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

export function checkDataFolder(dataDir: string): Verdict {
  const existing = nearestFolder(dataDir);
  const advice = "Give it to the user that runs Toolgate, or set TOOLGATE_DATA_DIR to another folder.";
  if (!fs.statSync(existing).isDirectory()) return failed(`${existing} is no folder.`, "Set TOOLGATE_DATA_DIR to one.");
  if (!isWritable(existing)) return failed(`${existing} can't be written.`, advice);
  if (existing !== dataDir) return ok(`${dataDir} will be made at the first start.`);
  const files = fs
    .readdirSync(dataDir)
    .filter((name) => /^(toolgate\.db|secret|lock$)/.test(name))
    .map((name) => join(dataDir, name));
  const closed = files.find((file) => !isWritable(file));
  if (closed) return failed(`${closed} can't be read and written.`, advice);
  const open = process.platform === "win32" ? [] : files.filter((file) => fs.statSync(file).mode & 0o077);
  if (open.length > 0) return failed(`Other users may open ${open.join(", ")}.`, `chmod 600 ${open.join(" ")}`);
  return ok(`Toolgate's files in ${dataDir} are their owner's alone.`);
}

export function checkFreeSpace(dataDir: string): Verdict {
  const { bavail, bsize } = fs.statfsSync(nearestFolder(dataDir));
  const detail = `${Math.floor((bavail * bsize) / megabyte).toLocaleString("en")} MB are free.`;
  if (bavail * bsize >= comfortableFreeBytes) return ok(detail);
  const fix = "Free some space, or keep records for fewer days. Calls are refused while their records can't be stored.";
  return (bavail * bsize < minFreeBytes ? failed : warning)(detail, fix);
}
