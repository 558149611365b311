import { isDeepStrictEqual } from "node:util";
import { ToolgateError } from "@/server/platform/errors";
import { quoted } from "@/server/platform/text";
import { commandLineOf, type StdioSource } from "../../catalog/stdio-source";

/** A program that an agent may run, with all of its arguments, and the variables that a service may set for it. */
export interface AllowedProgram {
  text: string;
  words: string[];
  variables: string[];
}

/** Reads `TOKEN= REGION= npx -y some-server`. Quotes keep a word with spaces together. */
export function parseProgram(text: string): AllowedProgram {
  const all = [...text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([word, double, single]) => double ?? single ?? word);
  const start = all.findIndex((word) => !/^[\w.-]+=$/.test(word));
  if (start === -1 || all[start]?.includes("="))
    throw new Error("must be like `API_KEY= npx -y some-server`: names with no value, and then the whole command line");
  return {
    text: text.trim(),
    words: all.slice(start),
    variables: all.slice(0, start).map((word) => word.slice(0, -1)),
  };
}

/** An argument, a variable such as NODE_OPTIONS or a working folder could each make a listed program run anything. */
export function requireListed(programs: AllowedProgram[], source: StdioSource): void {
  const refuse = (what: string) =>
    new ToolgateError("PERMISSION_DENIED", `The data-plane agent does not allow ${what}.`, {
      reason: "agent_allow_list",
      sent: false,
    });
  const listed = programs.filter(({ words }) => isDeepStrictEqual(words, [source.command, ...source.args]));
  if (listed.length === 0) throw refuse(`\`${commandLineOf(source)}\`. Whoever runs it can list that with --command`);
  if (source.cwd) throw refuse("a working folder. Leave `cwd` out");
  const stray = Object.keys(source.env).filter((name) => !listed.some(({ variables }) => variables.includes(name)));
  if (stray.length > 0)
    throw refuse(`${quoted(stray)} to be set. Whoever runs it can put ${stray[0]}= before the command`);
}
