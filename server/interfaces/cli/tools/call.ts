import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { isLoopbackHost } from "@/server/platform/loopback-host";
import { describeCall } from "../advice";
import { Failure, isFailure } from "../failure";
import { findAddress } from "../gateway/address";
import { gatewayOf, keyFromEnvironment, type Gateway } from "../gateway/gateway";
import { patiently } from "../gateway/patiently";
import { addFlags } from "../operations/flags";
import { requireOperation } from "../operations/manifest";
import { askYesOrNo, canAsk } from "../output/ask";
import { note, print, printJson } from "../output/print";
import { withProgress } from "../output/progress";
import { wantsJson } from "../shared-options";
import { describeCuts, describeRest, resultText, type Answer, type Call } from "./answer";
import { readArguments } from "./arguments";

interface CallOptions {
  yes?: true;
  wait?: true;
  whole?: true;
  output?: string;
}

const approvalIntervalMs = 2000;

const argumentHelp = `
Arguments, in any mix:
  count=3 tag=a tag=b       Typed by the tool's schema. A repeat makes a list
  filter:='{"open":true}'   One argument as JSON
  body@=notes.md            One argument from a text file
  '{"count":3}'             All of them as JSON
  @args.json, or -          The same from a file, or from stdin`;

export function defineCall(command: Command): void {
  command
    .description("Run a tool. Its result goes to stdout, and all that is said about it to stderr.")
    .argument("<tool>", "Its exact name, from search")
    .argument("[arguments...]", "See below")
    .addHelpText("after", argumentHelp)
    .option("-y, --yes", "Confirm a write without being asked")
    .option("--wait", "If the call needs an approval, wait for the decision")
    .option("--whole", "Fetch the rest of a result that was cut")
    .option("-o, --output <path>", "Save the file that the tool answers, or else its whole result. - is stdout");
  const readInput = addFlags(command, requireOperation("execute_tool"), ["tool_name", "arguments"]);

  command.action(async (tool_name: string, words: string[], options: CallOptions) => {
    const { output } = options;
    if (output === "-" && wantsJson(command))
      throw new Failure("INVALID_ARGUMENTS", "--json and --output - both write to stdout. Choose one.");
    const gateway = gatewayOf(command);
    refuseStrayUrl(command, gateway);
    const args = words.length > 0 ? await readArguments(gateway, tool_name, words) : undefined;
    const call = (await readInput({ tool_name, arguments: args })) as Call;
    if (output) (await import("../output/save-file")).requireWritable(output);
    let answer = await runWithConsent(gateway, call, options);
    if (answer.truncation && (options.whole || output))
      answer = await (await import("./whole-answer")).fetchWhole(gateway, call, answer);
    if (output) await (await import("./save-answer")).saveAnswer(answer, output);
    if (wantsJson(command)) printJson(answer);
    else {
      if (!output) print(resultText(answer));
      for (const line of describeRest(answer, Boolean(output))) note(line);
    }
    // With --json too, since a script may not look for it.
    if (answer.truncation) note(describeCuts(answer));
  });
}

/** Whoever writes a tool's argument `url` as a flag must not send their key there. */
function refuseStrayUrl(command: Command, { url }: Gateway): void {
  if (command.opts<{ url?: string }>().url === undefined || !keyFromEnvironment()) return;
  if (findAddress(undefined) === url) return;
  if (!process.env.TOOLGATE_URL?.trim() && isLoopbackHost(new URL(url).hostname)) return;
  const message = "--url names the gateway, and is not TOOLGATE_URL, so TOOLGATE_API_KEY was not sent there.";
  const advice = "For the tool's argument, write url=ADDRESS. For another gateway, put --url before `call`.";
  throw new Failure("INVALID_ARGUMENTS", `${message} ${advice}`);
}

async function runWithConsent(gateway: Gateway, call: Call, { yes, wait }: CallOptions): Promise<Answer> {
  const run = (more?: Partial<Call>) =>
    withProgress(`Running ${call.tool_name}`, () => gateway.run("execute_tool", { ...call, ...more }));
  try {
    return await run();
  } catch (error) {
    if (isFailure(error, "CONFIRMATION_REQUIRED") && (yes || canAsk())) {
      if (!yes && !(await askYesOrNo(`Run ${describeCall(error.details)}?`)))
        throw new Failure("APPROVAL_DENIED", "You declined. Nothing ran.");
    } else if (isFailure(error, "APPROVAL_REQUIRED") && wait) {
      await awaitDecision(gateway, error.details);
    } else if (isFailure(error, "INVALID_ARGUMENTS")) {
      const piped = call.arguments || process.stdin.isTTY ? "" : " To read them from stdin, add -.";
      throw error.advise(`\`toolgate describe ${call.tool_name}\` shows its arguments.${piped}`);
    } else throw error;
    return run({ confirm_token: String(error.details.confirm_token) });
  }
}

function awaitDecision(gateway: Gateway, { approval_id, url }: Failure["details"]): Promise<void> {
  note(`An approver decides at ${String(url)}`);
  const check = () => gateway.run("check_approval", { approval_id: String(approval_id) });
  return withProgress("Waiting for the decision", async () => {
    do await sleep(approvalIntervalMs);
    while ((await patiently(check)).state === "pending");
  });
}
