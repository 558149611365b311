import type { Command } from "commander";
import { examine } from "@/server/core/maintenance/doctor/examine";
import type { Finding } from "@/server/core/maintenance/doctor/finding";
import { exitCodes } from "../failure";
import { print, printJson } from "../output/print";
import { withProgress } from "../output/progress";

const linesOf = ({ status, check, detail, fix }: Finding) =>
  `${status.padEnd(9)}${check.padEnd(16)}${detail}${fix ? `\n${"Fix: ".padStart(25)}${fix}` : ""}`;

export function defineDoctor(command: Command): void {
  command.option("--json", "Print the findings as JSON").action(async () => {
    const checks = await withProgress("Checking", () => examine(process.env));
    const count = (status: Finding["status"]) => checks.filter((finding) => finding.status === status).length;
    const ok = count("failed") === 0;
    if (!ok) process.exitCode = exitCodes.failed;
    if (command.optsWithGlobals<{ json?: true }>().json) printJson({ ok, checks });
    else print(`${checks.map(linesOf).join("\n")}\n\nFailed: ${count("failed")}. Warnings: ${count("warning")}.`);
  });
}
