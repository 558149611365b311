// Read from Linux's /proc. Elsewhere these figures are NaN, which the report shows as a dash.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";

const msPerClockTick = 10;

function readProcFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    // The process has ended, or there is no /proc.
    return "";
  }
}

function readStat(pid: number) {
  // Fields are counted from after the program's name, which may itself hold spaces.
  const fields = readProcFile(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ");
  return { pid, parentPid: Number(fields[1]), ticks: Number(fields[11]) + Number(fields[12]) };
}

/** Of all the process's threads, and of its child processes, such as mcp-proxy's relay. */
export function readCpuTimeMs(pid: number): number {
  if (process.platform !== "linux") return NaN;
  const processes = readdirSync("/proc").map(Number).filter(Number.isInteger).map(readStat);
  const family = processes.filter((each) => each.pid === pid || each.parentPid === pid);
  return family.reduce((sum, { ticks }) => sum + ticks, 0) * msPerClockTick;
}

/** Lowers the peak to what is resident now, so that an earlier peak hides none of what comes next. */
export function resetPeakMemory(pid: number): void {
  if (process.platform === "linux") writeFileSync(`/proc/${pid}/clear_refs`, "5");
}

/** The most that was ever resident, as the kernel kept it, so no peak falls between two samples. */
export function readPeakMemoryMb(pid: number): number {
  return Number(/^VmHWM:\s*(\d+) kB/m.exec(readProcFile(pid, "status"))?.[1]) / 1024;
}
