import type { Command } from "commander";
import { messageOf } from "@/server/platform/errors";
import { exitCodes, Failure, isFailure } from "../failure";
import { gatewayOf } from "../gateway/gateway";
import { askYesOrNo, canAsk } from "../output/ask";
import { note, print, printJson } from "../output/print";
import { withProgress } from "../output/progress";
import { readText } from "../read-source";
import { wantsJson } from "../shared-options";
import { countChanges, planText } from "./plan-text";

export function defineExport(command: Command): void {
  command
    .description("Write services, groups, members, permissions and policies as one YAML file, with no secrets.")
    .argument("[file]", "Where to write it. The default is stdout")
    .option("-o, --output <file>", "The same as the argument")
    .action(async (given: string | undefined, { output: file = given ?? "-" }: { output?: string }) => {
      if (given && given !== file) throw new Failure("INVALID_ARGUMENTS", "Name one file to write.");
      const gateway = gatewayOf(command);
      const bytes = await withProgress("Exporting", async () =>
        gateway.readBytes(await gateway.open("export_configuration", {})),
      );
      if (file === "-")
        return wantsJson(command) ? printJson({ yaml: bytes.toString() }) : void process.stdout.write(bytes);
      const { default: writeFile } = await import("write-file-atomic");
      await writeFile(file, bytes).catch((error: unknown) => {
        throw new Failure("FAILED", `${file} can't be written: ${messageOf(error)}`);
      });
      if (wantsJson(command)) printJson({ file, bytes: bytes.length });
      else note(`Wrote ${file}.`);
    });
}

interface ApplyOptions {
  file?: string;
  yes?: true;
  dryRun?: true;
  prune?: true;
  trust?: true;
  plan?: string;
}

/** Only the variables that the file names leave this machine. */
function secretsFor(yaml: string): Record<string, string> {
  const names = [...yaml.matchAll(/\$\{\s*(TG_\w+)\s*\}/g)].map(([, name = ""]) => name);
  return Object.fromEntries(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
}

export function defineApply(command: Command): void {
  command
    .description("Show what a configuration file would change, ask, and apply all of it or nothing.")
    .argument("[file]", "As `toolgate export` writes it. - is stdin")
    .option("-f, --file <file>", "The same as the argument")
    .option("-y, --yes", "Apply the plan without asking")
    .option("--dry-run", `Only show the plan. Exits with ${exitCodes.drift} if it has changes`)
    .option("--plan <id>", "Apply without asking, if the plan is still the one with this id")
    .option("--trust", "Let the plan send secrets to the file's new addresses and start its programs. --yes does too")
    .option("--prune", "Also delete what the file's sections leave out, but for people and agents")
    .addHelpText(
      "after",
      "\nEach ${TG_NAME} in the file is filled from that environment variable. One that is unset keeps what is stored.",
    )
    .action(async (given: string | undefined, { file = given, ...options }: ApplyOptions) => {
      if (!file || (given && given !== file))
        throw new Failure("INVALID_ARGUMENTS", "Name one file to apply, or - for stdin.");
      const [gateway, isJson] = [gatewayOf(command), wantsJson(command)];
      const yaml = await readText(file);
      const input = { yaml, secrets: secretsFor(yaml), prune: options.prune };
      const makePlan = (ask_first: boolean) =>
        withProgress("Planning", () => gateway.run("plan_configuration", { ...input, ask_first }));
      const plan = await makePlan(!options.yes && !options.trust).catch(async (error: unknown) => {
        if (!isFailure(error, "CONFIRMATION_REQUIRED") || !error.details.steps) throw error;
        if (isJson || !canAsk()) throw error.advise("If you trust the file with that, run it again with --trust.");
        note(error.message);
        if (!(await askYesOrNo("Go on?"))) throw new Failure("FAILED", "Nothing was sent, started or applied.");
        return makePlan(false);
      });
      if (!isJson) print(planText(plan));
      if (options.dryRun || plan.changes.length === 0) {
        if (isJson) printJson({ ...plan, applied: false });
        if (plan.changes.length > 0) process.exitCode = exitCodes.drift;
        return;
      }
      if (!options.yes && options.plan === undefined) {
        if (isJson || !canAsk()) {
          const failure = new Failure(
            "CONFIRMATION_REQUIRED",
            "Nothing was applied, since nobody confirmed the plan.",
            { plan },
          );
          throw failure.advise(`Run it again with --yes, or with --plan ${plan.plan_id} for exactly this plan.`);
        }
        if (!(await askYesOrNo(`Apply this to ${gateway.url}?`))) throw new Failure("FAILED", "Nothing was applied.");
      }
      const plan_id = options.plan ?? plan.plan_id;
      const applied = await withProgress("Applying", () => gateway.run("apply_configuration", { ...input, plan_id }));
      if (isJson) return printJson({ ...applied, applied: true });
      for (const warning of applied.warnings.filter((one) => !plan.warnings.includes(one))) note(`Warning: ${warning}`);
      print(`Applied ${countChanges(applied.changes.length)}.`);
    });
}
