import type { Json, JsonObject } from "@/server/platform/json";
import type { Deadline, OutboundReply } from "@/server/platform/outbound/exchange";
import type { OutboundClient } from "@/server/platform/outbound/outbound-client";
import type { CredentialPlacement, Security } from "./credential";

export type Effect = "read" | "write";

/** A tool as its upstream defines it. Stored as JSON, so a change of shape needs a migration. */
export interface ToolDefinition<Binding = unknown> {
  /** The upstream's tool name or `operationId`. The catalog derives the tool's own name from it. */
  sourceName: string;
  description: string;
  /** Unknown counts as a write. */
  effect: Effect;
  deprecated?: boolean;
  /** JSON Schema with an object at its root and no reference to anything outside it. */
  inputSchema: JsonObject;
  /** What the provider needs to make the call. */
  binding: Binding;
  /** Absent if its kind of upstream has no way to say these. */
  declared?: Declared;
}

/** What an upstream says of a tool that no call depends on. */
export interface Declared {
  tags: string[];
  /** The tool's own, or else its server's or its document's. */
  version?: string;
  /** JSON Schema of a result, with no reference to anything outside it. Results are not checked against it. */
  outputSchema?: JsonObject;
}

/** Starts the `$comment` that stands in an output schema for a part that is not there. */
export const leftOutMark = "Left out by Toolgate";

/** Where a service lives and how to reach it as one connection. */
export interface UpstreamTarget {
  url: URL;
  http: OutboundClient;
  credential: CredentialPlacement;
}

export interface ImportedTools<Binding = unknown> {
  /** The upstream's own title for itself. */
  title?: string;
  /** What it says of itself, at any length. */
  description?: string;
  tools: ToolDefinition<Binding>[];
  /** One sentence for each thing left out, with its reason. */
  warnings: string[];
  security?: Security;
}

/** Bytes or a link that came with a result, as an MCP content block. */
export type Attachment = JsonObject & { type: string };

/** What an upstream said beside its payload, by the names that the caller sees. */
type Extras = Partial<{ upstream_text: string; upstream_headers: Record<string, string> }>;

/** How the bytes of a reply become a tool's output. */
export type ReplyFormat =
  | { kind: "mcp"; params: JsonObject }
  | { kind: "http"; head: Omit<OutboundReply, "body">; extras?: Extras }
  | { kind: "relayed" };

export interface ToolOutput {
  result: Json;
  /** A reply too large for the event loop to read. With it `result` is null, and `readUnread` gives the real output. */
  unread?: { format: ReplyFormat; chunks: Buffer[] };
  attachments?: Attachment[];
  extras?: Extras;
  /** The system had more rows than the call's cap. */
  rowCut?: { rowCount: number; hint: string };
}

export type OnProgress = (report: { progress: number; total?: number; message?: string }) => void;

/** A live link to one service. It only carries calls: access, validation and records are the pipeline's. */
export interface Upstream {
  /** Gives arguments one spelling, before parameter policies judge them. */
  tidy?(tool: ToolDefinition, args: JsonObject): JsonObject;
  /** For a tool whose arguments decide what it does: throws a refusal, or answers this call's effect. They are unchecked. */
  admit?(tool: ToolDefinition, args: JsonObject): Effect | undefined;
  /** Takes validated arguments. Rejects with a `ToolgateError`. */
  call(tool: ToolDefinition, args: JsonObject, deadline: Deadline, onProgress?: OnProgress): Promise<ToolOutput>;
  /** For an upstream that describes itself. Every tool, or a rejection. */
  listTools?(): Promise<ImportedTools>;
  close?(): Promise<void>;
}

export interface UpstreamEvents {
  /** The upstream says that its list of tools is no longer the same. */
  onListChanged(): void;
}
