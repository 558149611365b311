import type { JsonObject } from "@/server/platform/json";

export const wireFormats = ["openai", "anthropic"] as const;
export type WireFormat = (typeof wireFormats)[number];

export interface ChatTool {
  name: string;
  description: string;
  inputSchema: object;
}

export interface ChatCall {
  id: string;
  toolName: string;
  /** Null if the model wrote no JSON object. */
  args: JsonObject | null;
}

/** One answer of a model. It is plain JSON, and can be stored and sent back. */
export interface ChatReply {
  text: string;
  calls: ChatCall[];
  /** The answer as its provider wants to see it again, with any signed reasoning. */
  echo: JsonObject[];
}

export type ChatMessage =
  | { role: "user"; text: string }
  | { role: "assistant"; reply: ChatReply }
  | { role: "tool"; results: { call: ChatCall; text: string; isError: boolean }[] };

export interface ChatRequest {
  system: string;
  messages: ChatMessage[];
  tools?: ChatTool[];
}

/** Answers only a reply that the model finished. Rejects with a `ToolgateError`. */
export type Ask = (request: ChatRequest) => Promise<ChatReply>;
