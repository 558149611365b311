import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, jsonSchema, type AssistantContent, type FinishReason, type ModelMessage } from "ai";
import { ExactNumber, isJsonObject, mapLeaves, parseJson, type Json, type JsonObject } from "@/server/platform/json";
import { at, listAt } from "../builtin/shape";
import type { ChatMessage, ChatReply, ChatRequest, WireFormat } from "./chat";

// Large, so it is imported on first use. The SDK only translates: it never has the address, the key or a socket.

globalThis.AI_SDK_LOG_WARNINGS = false;

export interface ChatLink {
  format: WireFormat;
  model: string;
  maxOutputTokens?: number;
  /** OpenAI's reasoning models refuse `max_tokens`, which is the only name that many other servers know. */
  isOpenAi: boolean;
  /** Sends a request's body, and answers a success's. */
  post(body: string, headers: Record<string, string>): Promise<string>;
}

function languageModelOf({ format, model, isOpenAi }: ChatLink, fetch: typeof globalThis.fetch) {
  // Left out, each would be read from the server's environment.
  const unused = { baseURL: "https://unused.invalid", apiKey: "unused" };
  if (format === "anthropic") return createAnthropic({ ...unused, fetch })(model);
  return createOpenAICompatible({
    ...{ ...unused, fetch, name: "google" }, // The name under which it sends Gemini's thought signatures back.
    transformRequestBody: ({ max_tokens, ...body }) => ({
      ...body,
      [isOpenAi ? "max_completion_tokens" : "max_tokens"]: max_tokens as unknown,
    }),
  })(model);
}

/** One request, with no retry. */
export async function generate(
  link: ChatLink,
  { system, messages, tools = [] }: ChatRequest,
): Promise<{ reply: ChatReply; finishReason: FinishReason }> {
  let body = "";
  const model = languageModelOf(link, async (_url, request) => {
    const headers = [...new Headers(request?.headers)].filter(([name]) => name.startsWith("anthropic-"));
    body = await link.post(request?.body as string, Object.fromEntries(headers));
    return new Response(body);
  });
  const { content, text, toolCalls, finishReason } = await generateText({
    ...{ model, system, maxOutputTokens: link.maxOutputTokens, maxRetries: 0 },
    messages: messages.map(toModelMessage),
    tools: Object.fromEntries(
      tools.map(({ name, description, inputSchema }) => [name, { description, inputSchema: jsonSchema(inputSchema) }]),
    ),
  });

  const written = toolCalls.length > 0 ? argumentsIn(link.format, parseJson(body)) : [];
  const calls = toolCalls.map(({ toolCallId: id, toolName }, index) => ({
    id,
    toolName,
    args: written[index] ?? null,
  }));
  const inputs = calls.map(({ args }) => mapLeaves(args ?? {}, withoutRounding));
  const echo = content.flatMap((part): object[] => {
    const providerOptions = "providerMetadata" in part ? part.providerMetadata : undefined;
    if (part.type === "tool-call") {
      const { type, toolCallId, toolName } = part;
      return [{ type, toolCallId, toolName, input: inputs.shift(), providerOptions }];
    }
    const isEchoed = part.type === "reasoning" || (part.type === "text" && part.text.trim());
    return isEchoed ? [{ type: part.type, text: part.text, providerOptions }] : [];
  });
  // Some servers leave a model's reasoning at the start of its text.
  const answer = text.replace(/^\s*<think>[^]*?<\/think>/, "").trim();
  return { reply: { text: answer, calls, echo: echo as JsonObject[] }, finishReason };
}

/** Read from the reply itself, since the SDK rounds a long number such as an id. */
function argumentsIn(format: WireFormat, reply: Json): (JsonObject | null)[] {
  const written =
    format === "anthropic"
      ? listAt(reply, "content").flatMap((block) => (at(block, "type") === "tool_use" ? [at(block, "input")] : []))
      : listAt(listAt(reply, "choices")[0] ?? null, "message.tool_calls").map((call) =>
          readArguments(at(call, "function.arguments") as string),
        );
  return written.map((args) => (isJsonObject(args) ? args : null));
}

function readArguments(text: string): Json {
  try {
    return parseJson(text.trim() || "{}");
  } catch {
    return null;
  }
}

function withoutRounding(leaf: Json): Json {
  if (!(leaf instanceof ExactNumber)) return leaf;
  return Math.abs(Number(leaf.text)) <= Number.MAX_SAFE_INTEGER ? Number(leaf.text) : leaf.text;
}

function toModelMessage(message: ChatMessage): ModelMessage {
  if (message.role === "user") return { role: "user", content: message.text };
  if (message.role === "assistant")
    return { role: "assistant", content: message.reply.echo as unknown as AssistantContent };
  return {
    role: "tool",
    content: message.results.map(({ call, text, isError }) => ({
      type: "tool-result",
      toolCallId: call.id,
      toolName: call.toolName,
      output: { type: isError ? "error-text" : "text", value: text },
    })),
  };
}
