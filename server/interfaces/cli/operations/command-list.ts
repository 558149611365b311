import type { Command } from "commander";
import { nearestNames } from "@/server/platform/text";
import { Failure } from "../failure";
import { show } from "../output/show";
import { dashed } from "./flags";
import { readManifest } from "./manifest";

const maxSuggestions = 5;

/** The end of `toolgate --help`. */
export function describeSections(program: Command): string {
  const sections = new Map<string, string[]>();
  for (const { section, name } of readManifest())
    sections.set(section, [...(sections.get(section) ?? []), dashed(name)]);
  const width = Math.min(process.stdout.isTTY ? process.stdout.columns || 80 : 80, 120) - 2;
  const help = program.createHelp();
  const blocks = [...sections].map(
    ([section, names]) => `${section}:\n${help.boxWrap(names.join(", "), width).replace(/^/gm, "  ")}`,
  );
  return `\nEvery operation is a command too, with a --help of its own.\n\n${blocks.join("\n")}\n\n${exitCodeHelp}`;
}

const exitCodeHelp = `Exit codes:
  0 done, 1 failed, 2 wrong input, 3 not signed in, 4 refused, 5 not found,
  6 conflict, 7 needs confirmation, 8 needs approval, 9 needs a connection,
  10 gateway unreachable, 11 try later, 12 apply --dry-run found changes,
  130 interrupted`;

export function defineOperations(command: Command): void {
  command.argument("[words...]", "Of a name, a section or a description").action((words: string[]) => {
    const operations = readManifest()
      .map(({ name, section, description }) => ({ command: dashed(name), section, description }))
      .filter((row) =>
        words.every((word) => dashed(Object.values(row).join(" ").toLowerCase()).includes(dashed(word.toLowerCase()))),
      );
    show(command, { operations });
  });
}

/** `next` is the word after the name, since people write `keys list` for `list-keys`. */
export function unknownCommand(named: string[], name: string, next = ""): Failure {
  const names = [...named, ...readManifest().map((operation) => dashed(operation.name))];
  const wanted = dashed(name.toLowerCase());
  const holding = (...words: string[]) =>
    names.filter((one) => words.every((word) => word.length > 2 && one.includes(word.replace(/s$/, ""))));
  const lists = [holding(wanted, next), nearestNames(wanted, names, 3), holding(...wanted.split("-"))];
  const suggestions = (lists.find((list) => list.length > 0) ?? []).slice(0, maxSuggestions);
  const guess = suggestions.length > 0 ? ` Did you mean ${suggestions.join(", or ")}?` : "";
  const failure = new Failure("INVALID_ARGUMENTS", `There is no command ${name}.${guess}`, { suggestions });
  return failure.advise("`toolgate --help` lists the commands. To run a service's tool, use `toolgate call`.");
}
