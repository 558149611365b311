import type { Tool } from "@modelcontextprotocol/server";
import { findRefusal } from "@/server/core/access/actions";
import type { Caller } from "@/server/core/identity/caller";
import { operations } from "@/server/core/operations/all-operations";
import { lineField } from "@/server/core/operations/fields";
import { jsonSchemaOf } from "@/server/core/operations/json-schemas";
import { toolGroups, type Operation } from "@/server/core/operations/operation";
import { parseInput } from "@/server/core/operations/parse-input";
import { z } from "zod";

/** What the address's query asks for. */
export interface ToolView {
  groups?: readonly string[];
  /** Empty, or ending in an underscore. */
  prefix: string;
}

const viewQuery = z.strictObject({
  tools: z
    .string()
    .transform((list) =>
      list
        .toLowerCase()
        .split(/[\s,]+/)
        .filter(Boolean),
    )
    .pipe(z.array(z.enum(toolGroups)))
    .optional(),
  prefix: lineField(20)
    .regex(/^[a-z][a-z0-9_]*$/, "must be lower-case letters, digits and _, and start with a letter")
    .optional(),
});

const wholeView: ToolView = { prefix: "" };

export function parseToolView(query: string): ToolView {
  if (!query) return wholeView;
  const parameters = new URLSearchParams(query);
  const given = Object.fromEntries([...parameters.keys()].map((name) => [name, parameters.getAll(name).join()]));
  const { tools, prefix } = parseInput(viewQuery, given);
  return { groups: tools && ["core", ...tools], prefix: prefix?.replace(/_?$/, "_") ?? "" };
}

const tools = new Map(operations.filter(({ group }) => group).map((operation) => [operation.name, operation]));
const inputSchemas = new Map(
  [...tools].map(([name, { input }]) => [name, jsonSchemaOf(input, "input") as Tool["inputSchema"]]),
);

/** A view narrows the list only. A call to a tool that isn't listed is judged like any other. */
export function findTool({ prefix }: ToolView, name: string): Operation | undefined {
  return (name.startsWith(prefix) ? tools.get(name.slice(prefix.length)) : undefined) ?? tools.get(name);
}

export function listTools(caller: Caller, { groups, prefix }: ToolView): Tool[] {
  const isListed = (operation: Operation) =>
    groups ? groups.includes(operation.group ?? "") : operation.group === "core" || !findRefusal(caller, operation);
  return [...tools.values()].filter(isListed).map(({ name, description, annotations }) => ({
    name: prefix + name,
    description,
    inputSchema: inputSchemas.get(name) as Tool["inputSchema"],
    annotations,
  }));
}
