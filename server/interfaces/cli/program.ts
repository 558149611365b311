import { Command, CommanderError } from "commander";
import { messageOf, StartupError, systemCodeOf, ToolgateError } from "@/server/platform/errors";
import { version } from "@/server/platform/version";
import { adviceOn } from "./advice";
import { exitCodeOf, exitCodes, Failure } from "./failure";
import { findOperation } from "./operations/manifest";
import { note, printJson } from "./output/print";
import { addSharedOptions } from "./shared-options";
import { respell } from "./spelling";

export interface NamedCommand {
  summary: string;
  /** Adds its arguments, options and action. Only the command that runs is loaded. */
  load(): Promise<(command: Command) => void>;
  /** It works on the server's files, so it has no `--url` or `--json`. */
  isLocal?: true;
  /** It may run until it is stopped, so it ends when its reader does. */
  isEndless?: true;
}

/** Runs any command but the server. */
export async function runProgram(words: string[], namedCommands: Record<string, NamedCommand>): Promise<void> {
  // By `exit`, so that its listeners remove what is half written.
  process.on("SIGINT", () => process.exit(exitCodes.interrupted));
  process.on("SIGTERM", () => process.exit(143));
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: Error) => {
      // The reader has all that it wants, as `head` does. The work goes on, or the exit code would not tell of it.
      if (isClosedPipe(error)) return;
      if (stream === process.stdout) note(`The output can't be written: ${error.message}`);
      process.exit(exitCodes.failed);
    });
  }
  try {
    await parseAndRun(words, namedCommands);
  } catch (error) {
    if (error instanceof CommanderError && /help|version/.test(error.code)) {
      process.exitCode = error.exitCode && exitCodes.usage;
    } else if (!isClosedPipe(error)) report(asFailure(error, words), words.includes("--json"));
  }
}

const isClosedPipe = (error: unknown) => systemCodeOf(error) === "EPIPE";

/** Where the command's name is, after `help` and the shared options. */
export const nameIndexIn = (words: string[]) =>
  words.findIndex((word, at) => !word.startsWith("-") && words[at - 1] !== "--url" && word !== "help");

async function parseAndRun(words: string[], namedCommands: Record<string, NamedCommand>): Promise<void> {
  const program = new Command("toolgate")
    .description("Governed access to an organization's tools, from a terminal or a script.")
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => undefined });
  addSharedOptions(program);
  const at = nameIndexIn(words);
  const name = words[at];
  if (name === undefined) {
    const { describeSections } = await import("./operations/command-list");
    for (const [one, { summary }] of Object.entries(namedCommands)) program.command(one).summary(summary);
    program.addHelpText("after", describeSections(program)).parse(words, { from: "user" });
    return;
  }
  const command = program.command(name);
  const named = Object.hasOwn(namedCommands, name) ? namedCommands[name] : undefined;
  const operation = named ? undefined : findOperation(name.toLowerCase().replaceAll("-", "_"));
  if (named) (await named.load())(command.description(`${named.summary}.`));
  else if (operation) (await import("./operations/operation-command")).defineOperationCommand(command, operation);
  else
    throw (await import("./operations/command-list")).unknownCommand(Object.keys(namedCommands), name, words[at + 1]);
  if (!named?.isLocal) addSharedOptions(command);
  else if (words.slice(0, at).some((word) => word.startsWith("--url"))) {
    const message = `${name} runs on this machine, with its settings, and takes no --url before its name.`;
    throw new Failure("INVALID_ARGUMENTS", message).advise(`See \`toolgate ${name} --help\`.`);
  }
  if (named?.isEndless) process.stdout.on("error", () => process.exit());
  await program.parseAsync([...words.slice(0, at + 1), ...respell(words.slice(at + 1), command)], { from: "user" });
}

function asFailure(error: unknown, words: string[]): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof ToolgateError) return Failure.fromBody({ error: error.toJSON() });
  if (error instanceof CommanderError) {
    const message = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
    const name = words[nameIndexIn(words)];
    const help = ["toolgate", name ?? [], "--help"].flat().join(" ");
    const hint = name === "call" ? "A tool's arguments are written name=value. " : "";
    return new Failure("INVALID_ARGUMENTS", message).advise(`${hint}See \`${help}\`.`);
  }
  // A system error names its file and its cause. Anything else is a fault of ours.
  if (error instanceof StartupError || systemCodeOf(error)) return new Failure("FAILED", messageOf(error));
  return new Failure("INTERNAL_ERROR", (error instanceof Error && error.stack) || messageOf(error));
}

function report(failure: Failure, isJson: boolean): void {
  process.exitCode = exitCodeOf(failure.body.error);
  if (isJson) printJson(failure.body);
  else note(failure.code === "FAILED" ? failure.message : `${failure.code}: ${failure.message}`);
  const advice = failure.advice ?? adviceOn(failure);
  if (advice) note(advice);
}
