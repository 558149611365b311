import type { Command } from "commander";
import { gatewayOf, type InputOf } from "../gateway/gateway";
import { addFlags } from "../operations/flags";
import { requireOperation } from "../operations/manifest";
import { note } from "../output/print";
import { withProgress } from "../output/progress";
import { show } from "../output/show";
import { wantsJson } from "../shared-options";

export function defineSearch(command: Command): void {
  const readInput = addFlags(command, requireOperation("search_tools"), ["query"]);
  command.argument("[words...]", "What you want to do, in plain words").action(async (words: string[]) => {
    const input = await readInput({ query: words.length > 0 ? words.join(" ") : undefined });
    const found = await withProgress("Searching", () =>
      gatewayOf(command).run("search_tools", input as InputOf<"search_tools">),
    );
    const tools = found.tools.map(({ name, description, match, effect, readiness }) => ({
      name,
      description,
      match,
      effect,
      readiness,
    }));
    show(command, found, { tools });
    if (wantsJson(command)) return;
    note(tools.length > 0 ? "`toolgate describe NAME` shows a tool's arguments." : found.next_step);
  });
}
