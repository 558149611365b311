import type { Tool } from "@modelcontextprotocol/server";
import { z } from "zod";
import { findRefusal } from "@/server/core/access/actions";
import type { Caller } from "@/server/core/identity/caller";
import { operations } from "@/server/core/operations/all-operations";
import { lineField } from "@/server/core/operations/fields";
import { toolGroups, type Operation } from "@/server/core/operations/operation";
import { mapLeaves, type Json } from "@/server/platform/json";
import { parseInput } from "@/server/platform/parse-input";
import { listedInputOf } from "./listed-input";

/** What the address's query asks for. */
export interface ToolView {
  groups?: readonly string[];
  /** Empty, or ending in an underscore. */
  prefix: string;
  /** The services whose own tools are listed too. */
  exposed: readonly string[];
  /** The form in which their schemas are listed. */
  schemas: "strict" | "full";
}

const nameList = z.string().transform((list) => [...new Set(list.toLowerCase().match(/[^\s,]+/g))]);

const viewQuery = z.strictObject({
  tools: nameList.pipe(z.array(z.enum(toolGroups))).optional(),
  expose: nameList.default([]),
  schemas: lineField(20)
    .toLowerCase()
    .pipe(z.enum(["strict", "full"]))
    .default("strict"),
  prefix: lineField(20)
    .regex(/^([a-z][\w-]*)?$/i, "must be letters, digits, _ and -, and start with a letter")
    .default(""),
});

const wholeView: ToolView = { prefix: "", exposed: [], schemas: "strict" };

export function parseToolView(query: string): ToolView {
  if (!query) return wholeView;
  const parameters = new URLSearchParams(query);
  const given = Object.fromEntries(
    [...new Set(parameters.keys())].map((name) => [name, parameters.getAll(name).join()]),
  );
  const { tools, expose, prefix, schemas } = parseInput(viewQuery, given);
  return {
    groups: tools && ["core", ...tools],
    prefix: prefix && prefix.replace(/_?$/, "_"),
    exposed: expose,
    schemas,
  };
}

const tools = new Map(operations.filter(({ group }) => group).map((operation) => [operation.name, operation]));

/** A view narrows the list only. A call to a tool that isn't listed is judged like any other. */
export function findTool({ prefix }: ToolView, name: string): Operation | undefined {
  return (name.startsWith(prefix) ? tools.get(name.slice(prefix.length)) : undefined) ?? tools.get(name);
}

/** A model can call only the names that it was given, so text for it must use those. */
export function withPrefix(text: string, prefix: string): string {
  return prefix ? text.replace(/\w+/g, (word) => (tools.has(word) ? prefix + word : word)) : text;
}

/** A tool that the plan lacks is listed, so that its refusal can say what an upgrade would give. */
export function listTools(caller: Caller, { groups, prefix }: ToolView): Tool[] {
  const isListed = (operation: Operation) =>
    groups ? groups.includes(operation.group ?? "") : operation.group === "core" || !findRefusal(caller, operation);
  const prefixed = (leaf: Json) => (typeof leaf === "string" && leaf.includes(" ") ? withPrefix(leaf, prefix) : leaf);
  return [...tools.values()].filter(isListed).map((operation) => {
    const inputSchema = listedInputOf(caller, operation);
    return {
      name: prefix + operation.name,
      description: withPrefix(operation.description, prefix),
      inputSchema: (prefix ? mapLeaves(inputSchema, prefixed) : inputSchema) as Tool["inputSchema"],
      annotations: operation.annotations,
    };
  });
}
