import type { Command } from "commander";
import { Failure } from "../failure";
import { gatewayOf, type InputOf } from "../gateway/gateway";
import { addFlags, dashed } from "../operations/flags";
import { requireOperation } from "../operations/manifest";
import { note } from "../output/print";
import { withProgress } from "../output/progress";
import { show } from "../output/show";
import { wantsJson } from "../shared-options";
import { follow } from "./follow";
import { briefly, type LogFilters } from "./log-row";

interface LogOptions {
  follow?: true;
  payload?: true;
}

export function defineLogs(command: Command): void {
  command
    .description(
      "List calls of services' tools, newest first, or show one. For those of the gateway's own tools, add --kind all.",
    )
    .argument("[log-id]", "One call: a log_id, or a call's execution_id")
    .option("-f, --follow", "Print calls as they end, until Ctrl+C. With --json, one object a line")
    .option("--payload", "With a log-id: also its stored request and response");
  const search = requireOperation("search_tool_logs");
  const kind = { ...(search.input.properties?.kind as object), default: "tools" };
  const readInput = addFlags(command, {
    ...search,
    input: { ...search.input, properties: { ...search.input.properties, kind } },
  });

  command.action(async (log_id: string | undefined, options: LogOptions) => {
    const gateway = gatewayOf(command);
    const given = (await readInput()) as LogFilters;
    if (log_id !== undefined) {
      const { scope, ...filters } = given;
      refuse({ ...filters, follow: options.follow }, "with a log-id");
      const input: InputOf<"get_tool_log"> = { log_id, scope, include_payload: options.payload };
      const found = await gateway.run("get_tool_log", input);
      const { log, summary, timings, rules_applied, account, payload } = found;
      const { execution, billing, detail_query, ...facts } = log;
      const known = Object.fromEntries(Object.entries(facts).filter(([, value]) => value !== null));
      const advice = execution.error.suggested_action ?? undefined;
      return show(command, found, { summary, advice, ...known, timings, rules_applied, account, payload });
    }
    refuse({ payload: options.payload }, "without a log-id");
    // A filter that names one of the gateway's own tools must find it.
    const filters: LogFilters = { kind: given.service || given.tool_names ? "all" : "tools", ...given };
    if (options.follow) {
      const { days, start_time, end_time, cursor } = filters;
      refuse({ days, start_time, end_time, cursor }, "with --follow");
      return follow(gateway, filters, wantsJson(command));
    }
    const page = await withProgress("Reading the log", () => gateway.run("search_tool_logs", filters));
    show(command, page, { calls: page.logs.map((row) => briefly(row, filters)) });
    if (!wantsJson(command)) for (const warning of page.warnings) note(warning);
  });
}

function refuse(options: Record<string, unknown>, when: string): void {
  const name = Object.keys(options).find((key) => options[key] !== undefined);
  if (name) throw new Failure("INVALID_ARGUMENTS", `--${dashed(name)} has no meaning ${when}.`);
}
