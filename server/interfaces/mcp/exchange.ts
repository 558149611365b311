import { ProtocolError } from "@modelcontextprotocol/server";
import type { z } from "zod";
import type { Core } from "@/server/core/core";
import type { Caller } from "@/server/core/identity/caller";
import type { Operation, Origin } from "@/server/core/operations/operation";
import { runOperation } from "@/server/core/operations/run-operation";
import type { JsonObject } from "@/server/platform/json";
import type { OnProgress } from "@/server/providers/provider";
import type { CallAnswer, Retry } from "./answer-call";
import type { ExposedTools } from "./expose/exposed-tools";
import { rpcErrorCodeOf } from "./rpc-error-code";
import type { ToolView } from "./tool-list";

/** What the handlers of one MCP request work with. */
export interface McpExchange {
  core: Core;
  caller: Caller;
  view: ToolView;
  exposed?: ExposedTools;
  findCall(name: string, args: JsonObject): { operation: Operation; input: unknown } | undefined;
  /** `meta` is the request's own, and `signal` says that it was cancelled. */
  callTool(
    operation: Operation,
    args: unknown,
    meta?: Record<string, unknown>,
    signal?: AbortSignal,
    onProgress?: OnProgress,
    retry?: Retry,
  ): Promise<CallAnswer>;
  /** For a method that is no tool call. A failure is thrown as a JSON-RPC error. */
  run<Input extends z.ZodObject, Output extends z.ZodType>(
    operation: Operation<string, Input, Output>,
    input: z.input<Input>,
  ): Promise<z.output<Output>>;
}

export function runnerFor(core: Core, caller: Caller, origin: Origin): McpExchange["run"] {
  return async (operation, input) => {
    const { body, error } = await runOperation(core, caller, origin, operation, input);
    if (!error) return body as z.output<typeof operation.output>;
    throw new ProtocolError(rpcErrorCodeOf(error), error.message, { error });
  };
}
