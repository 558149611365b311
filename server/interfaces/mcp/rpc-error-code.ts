import type { Fault } from "@/server/platform/errors";
import { rpcErrorCodes } from "@/server/platform/mcp-protocol";

const internalError = -32603;

/** For a failure that can't be a tool's result. */
export function rpcErrorCodeOf({ code, fault }: { code: string; fault: Fault }): number {
  if (fault !== "caller") return internalError;
  const isBadInput = code === "INVALID_ARGUMENTS" || code === "NOT_FOUND";
  return isBadInput ? rpcErrorCodes.invalidParams : rpcErrorCodes.invalidRequest;
}
