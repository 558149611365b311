import type { Command } from "commander";
import { stringifyJson } from "@/server/platform/json";
import { gatewayOf } from "../gateway/gateway";
import { choicesOf, formsOf, type Schema } from "../operations/values";
import { note } from "../output/print";
import { show } from "../output/show";
import { wantsJson } from "../shared-options";

export function defineDescribe(command: Command): void {
  command.argument("<tool>", "Its exact name, from search").action(async (tool_name: string) => {
    const tool = await gatewayOf(command).run("describe_tool", { tool_name });
    const { inputSchema, reliability, usage, default_layers, ...about } = tool;
    const { calls_30d, success_rate_30d, p50_seconds } = reliability;
    const takes = describeArguments(inputSchema);
    show(command, tool, { ...about, reliability: { calls_30d, success_rate_30d, p50_seconds }, takes });
    if (wantsJson(command)) return;
    const example = takes.filter(({ required }) => required).map(({ name }) => ` ${name}=…`);
    note(`To run it: toolgate call ${tool.name}${example.join("")}\n--json has the whole schema, and more figures.`);
  });
}

function describeArguments(root: Schema) {
  const forms = formsOf(root, root);
  const properties = new Map(forms.flatMap((form) => Object.entries(form.properties ?? {})));
  return [...properties].map(([name, schema]) => {
    const own = formsOf(schema, root);
    const choices = choicesOf(own).map((choice) => stringifyJson(choice));
    const types = new Set(choices.length > 0 ? choices : own.flatMap(({ type }) => type ?? []));
    return {
      name,
      type: [...types].join(" | ") || "any",
      required: root.required?.includes(name) ?? false,
      default: own.find((form) => form.default !== undefined)?.default,
      description: own.find((form) => form.description)?.description,
    };
  });
}
