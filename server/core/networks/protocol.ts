import { z } from "zod";
import { parseJson, stringifyJson, type JsonObject } from "@/server/platform/json";
import type { HeldCredential } from "@/server/providers/credential";
import type { ToolDefinition } from "@/server/providers/provider";
import type { ApiSource } from "../catalog/import-api";
import type { ServiceAccess } from "../catalog/service-link";
import type { ImportInput } from "./import-resolved";
import type { SecretParts } from "./resolver";

// What the gateway and a data-plane agent say to each other. A message is a line of JSON, its head, and then any bytes.

/** Goes up when either side could misread the other. */
export const protocolVersion = 1;
export const linkPath = "/api/network-agents/link";
export const versionHeader = "x-toolgate-agent";
export const tokenPrefix = "tgn";

/** How the gateway says that the token is no good any more. */
export const revokedCode = 4001;

export type SentAccess = Pick<ServiceAccess, "source" | "credential">;

/** A link's id lets the agent keep its sockets and session. Any copy can open it from its `access`. */
export type Task =
  | { name: "call"; linkId: string; access: SentAccess; listens: boolean; tool: ToolDefinition; args: JsonObject }
  | { name: "list"; linkId: string; access: SentAccess; listens: boolean }
  | { name: "import"; input: ImportInput; current?: SentAccess; hasSpec: boolean }
  | { name: "reread"; source: ApiSource; credential?: HeldCredential }
  | { name: "check"; parts: SecretParts };

/** An `id` is a task's or a link's. It starts with that of the replica that made it, which is how answers find it. */
export type ToAgent = { id: string } & (
  | { kind: "task"; task: Task; seconds: number; leftMs: number; wantsProgress: boolean }
  | { kind: "cancel" | "close" | "welcome" | "leave" }
);

const shortText = z.string().max(300);
const settingList = z.array(z.string().max(2000)).max(500);

export const agentSettings = z.object({
  allow: settingList.describe("The hosts that it may connect to."),
  reference_prefixes: settingList,
  commands: settingList.describe("The programs that it may run."),
});

/** The gateway trusts no agent: any organization's admin can run one. */
export const fromAgent = z.discriminatedUnion("kind", [
  z.object({
    ...{ kind: z.literal("hello"), id: shortText },
    ...{ copyId: z.uuid(), hostname: shortText, version: z.string().max(50), settings: agentSettings },
  }),
  z.object({ kind: z.literal("progress"), id: shortText, report: z.unknown() }),
  z.object({ kind: z.enum(["reply", "changed", "draining"]), id: shortText }),
]);
export type FromAgent = z.output<typeof fromAgent>;
export type Hello = Extract<FromAgent, { kind: "hello" }>;

export const maxHeadBytes = 256 * 1024;

export const toMessage = (head: ToAgent | FromAgent, body?: Uint8Array): Uint8Array[] => [
  Buffer.from(`${stringifyJson(head)}\n`),
  ...(body ? [body] : []),
];

export function splitMessage(message: Buffer, maxBytes = Infinity): { head: unknown; body: Buffer } {
  const end = message.indexOf("\n");
  if (end === -1 || end > maxBytes) throw new Error("The message has no head.");
  return { head: parseJson(message.toString("utf8", 0, end), Infinity), body: message.subarray(end + 1) };
}
