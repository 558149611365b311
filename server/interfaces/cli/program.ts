import { Command, CommanderError } from "commander";
import { messageOf, systemCodeOf, ToolgateError } from "@/server/platform/errors";
import { version } from "@/server/platform/version";
import { namedCommands } from "./commands";
import { exitCodeOf, exitCodes, Failure } from "./failure";
import { note, printJson } from "./output/print";
import { addSharedOptions } from "./shared-options";

/** Runs any command but the server. */
export async function runProgram(words: string[]): Promise<void> {
  // By `exit`, so that its listeners remove what is half written.
  process.on("SIGINT", () => process.exit(exitCodes.interrupted));
  process.on("SIGTERM", () => process.exit(143));
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: Error) => {
      // The reader has all that it wants, as `head` does.
      if (systemCodeOf(error) === "EPIPE") process.exit();
      if (stream === process.stdout) note(`The output can't be written: ${error.message}`);
      process.exit(exitCodes.failed);
    });
  }
  try {
    const program = await buildProgram(words);
    await program.parseAsync(words, { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError && /help|version/.test(error.code)) {
      process.exitCode = error.exitCode && exitCodes.usage;
    } else report(asFailure(error, words), words.includes("--json"));
  }
}

const commandNameIn = (words: string[]) =>
  words.find((word, at) => !word.startsWith("-") && words[at - 1] !== "--url" && word !== "help");

async function buildProgram(words: string[]): Promise<Command> {
  const program = new Command("toolgate")
    .description("Governed access to an organization's tools, from a terminal or a script.")
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => undefined });
  addSharedOptions(program);
  const wanted = commandNameIn(words);
  for (const [name, named] of Object.entries(namedCommands)) {
    const command = program.command(name).summary(named.summary).description(`${named.summary}.`);
    if (name !== wanted) continue;
    (await named.load())(command);
    if (!named.isLocal) addSharedOptions(command);
  }
  return program;
}

function asFailure(error: unknown, words: string[]): Failure {
  if (error instanceof Failure) return error;
  if (error instanceof ToolgateError) return Failure.fromBody({ error: error.toJSON() });
  if (error instanceof CommanderError) {
    const message = error.message.replace(/^error: (.)/, (_, first: string) => first.toUpperCase());
    const help = ["toolgate", commandNameIn(words) ?? [], "--help"].flat().join(" ");
    return new Failure("INVALID_ARGUMENTS", message).advise(`See \`${help}\`.`);
  }
  // A system error names its file and its cause. Anything else is a fault of ours.
  if (systemCodeOf(error)) return new Failure("FAILED", messageOf(error));
  return new Failure("INTERNAL_ERROR", (error instanceof Error && error.stack) || messageOf(error));
}

function report(failure: Failure, isJson: boolean): void {
  process.exitCode = exitCodeOf(failure.body.error);
  if (isJson) printJson(failure.body);
  else note(failure.code === "FAILED" ? failure.message : `${failure.code}: ${failure.message}`);
  if (failure.advice) note(failure.advice);
}
