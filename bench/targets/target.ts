import type { Endpoint } from "../mcp-connection";

export const targetNames = [
  "upstream",
  "bare-proxy",
  "mcp-proxy",
  "toolgate",
  "toolgate-write",
  "toolgate-oauth",
  "toolgate-priced-read",
  "toolgate-priced-write",
  "toolgate-capped",
  "toolgate-large",
] as const;

export type TargetName = (typeof targetNames)[number];

/** How to reach the upstream's `echo` through a target. */
export interface EchoTool {
  toCall(message: string): { name: string; arguments: object };
  /** Finds the echoed message in the JSON of the result's text. */
  fromPayload(payload: unknown): unknown;
}

export interface Target {
  name: TargetName | "toolgate-openapi";
  pid: number;
  endpoint: Endpoint;
  echo: EchoTool;
  /** How many calls its log holds, for a target that keeps one. */
  countRecords?: () => Promise<number>;
}

export const directEcho: EchoTool = {
  toCall: (message) => ({ name: "echo", arguments: { message } }),
  fromPayload: (payload) => (payload as { message?: unknown }).message,
};
