import type { Command } from "commander";

/** Takes a flag as the API spells it, `--dry_run`, and a switch with a value, `--enabled false` or `--enabled=false`. */
export function respell(words: string[], { options, commands }: Command): string[] {
  const find = (flag: string) => options.find(({ long, short }) => long === flag || short === flag);
  const respelled: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    if (word === "--") return [...respelled, ...words.slice(at)];
    const subcommand = commands.find((one) => one.name() === word);
    if (subcommand) return [...respelled, word, ...respell(words.slice(at + 1), subcommand)];
    const [, written = "", value] = /^(-[\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    const flag = written.replaceAll("_", "-");
    const option = find(flag);
    const opposite = `--no${flag.slice(1)}`;
    const answer = (value ?? words[at + 1])?.toLowerCase();
    if (option && find(opposite) && (answer === "true" || answer === "false")) {
      respelled.push(answer === "true" ? flag : opposite);
      if (value === undefined) at++;
    } else {
      respelled.push(option ? flag + word.slice(flag.length) : word);
      if (option?.required && value === undefined) respelled.push(...words.slice(++at, at + 1));
    }
  }
  return respelled;
}
