import { z } from "zod";
import type { JsonObject } from "@/server/platform/json";
import { jsonSchemaOf } from "@/server/platform/json-schemas";
import type { ToolDefinition } from "../provider";
import type { Connector, ConnectorTool, DataPolicy } from "./connector";
import { connectorKinds, type ConnectorKind } from "./kinds";
import { connectorLimits } from "./limits";

/** For the gateway's own use. Only `test_connection` is ever offered as a tool. */
export const [testAction, outlineAction] = ["test_connection", "outline"];

export function unlistedTool(action: string): ToolDefinition {
  return { sourceName: action, effect: "read", description: "", inputSchema: {}, binding: {} };
}

/** A policy's cap takes the place of the usual default and ceiling, and can only lower a tool's own. */
export function rowLimitsOf({ rows }: Pick<ConnectorTool<unknown>, "rows">, { max_rows: cap }: DataPolicy) {
  if (typeof rows === "object")
    return { usual: Math.min(rows.usual, cap ?? Infinity), most: Math.min(rows.most, cap ?? Infinity) };
  return { usual: cap ?? connectorLimits.usualRows, most: cap ?? connectorLimits.mostRows };
}

const timeoutField = z
  .number()
  .positive()
  .max(connectorLimits.mostSeconds)
  .optional()
  .describe(`The default is ${connectorLimits.usualSeconds}.`);

function withBounds(tool: ConnectorTool<unknown>, policy: DataPolicy): ConnectorTool<unknown> {
  const { usual, most } = rowLimitsOf(tool, policy);
  const max_rows = z.int().min(1).max(most).default(usual).describe("With more, truncation says so.");
  return { ...tool, input: tool.input.safeExtend({ ...(tool.rows && { max_rows }), timeout_seconds: timeoutField }) };
}

function ownTools(kind: ConnectorKind, connector: Connector): ConnectorTool<unknown>[] {
  const basics = { effect: "read", input: z.strictObject({}) } as const;
  return [
    {
      ...basics,
      action: testAction,
      description: `Check that the ${connectorKinds[kind].title} connection works: its address and credential.`,
      run: async (client, _args, { deadline }) => ({
        result: { ok: true, ...(await connector.test(client, deadline)) },
      }),
    },
    {
      ...basics,
      action: outlineAction,
      description: "",
      run: async (client, _args, { deadline }) => ({
        result: ((await connector.outline?.(client, deadline)) ?? null) as JsonObject[] | null,
      }),
    },
  ];
}

/** All that can run under this policy, by action, with the bounds among their arguments. */
export function runnableTools(kind: ConnectorKind, connector: Connector, policy: DataPolicy) {
  const isReadOnly = connectorKinds[kind].isDatabase && !policy.writes;
  const tools = [...connector.tools, ...ownTools(kind, connector)].filter(
    ({ effect }) => effect === "read" || !isReadOnly,
  );
  return new Map(tools.map((tool) => [tool.action, withBounds(tool, policy)]));
}

/** What agents get. */
export function offeredTools(kind: ConnectorKind, connector: Connector, policy: DataPolicy): ToolDefinition[] {
  const unlisted = [outlineAction, connectorKinds[kind].isDatabase && testAction];
  return [...runnableTools(kind, connector, policy).values()]
    .filter(({ action }) => !unlisted.includes(action))
    .map(({ action, description, effect, input }) => ({
      ...{ sourceName: action, description, effect },
      inputSchema: jsonSchemaOf(input, "input") as JsonObject,
      binding: { timeoutSeconds: connectorLimits.usualSeconds },
    }));
}
