import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Api } from "./clients";

interface Schema {
  type?: string;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  items?: Schema;
  required?: string[];
}

interface ChatRequest {
  messages: { role: string; content: string | null }[];
  tools?: { function: { name: string; parameters: Schema } }[];
}

const disclaimer = "This demo's model is a stand-in that understands nothing.";

function sampleOf({ type, enum: choices, properties = {}, items = {} }: Schema): unknown {
  if (choices) return choices[0];
  if (type === "array") return [sampleOf(items)];
  if (type === "object")
    return Object.fromEntries(Object.entries(properties).map(([name, inner]) => [name, sampleOf(inner)]));
  return type === "boolean" ? true : type === "number" || type === "integer" ? 1 : "sample";
}

/** It fills in a schema if it is given one, calls a workflow's first tool once, and else quotes what it was sent. */
function replyTo({ messages, tools = [] }: ChatRequest): object {
  const [system, last, tool] = [messages[0]?.content ?? "", messages.at(-1), tools[0]?.function];
  const schema = /JSON Schema:\n(.*)$/.exec(system)?.[1];
  if (schema) return { content: JSON.stringify(sampleOf(JSON.parse(schema) as Schema)) };
  if (!tool || last?.role === "tool") return { content: `${disclaimer} It was sent: ${last?.content?.slice(0, 300)}` };
  const { properties = {}, required = [] } = tool.parameters;
  const args = Object.fromEntries(required.map((name) => [name, sampleOf(properties[name] ?? {})]));
  return { tool_calls: [{ id: "call_1", function: { name: tool.name, arguments: JSON.stringify(args) } }] };
}

export async function seedAi(owner: Api): Promise<void> {
  const server = createServer((request, response) => {
    json(request)
      .then((sent) => JSON.stringify({ choices: [{ message: replyTo(sent as ChatRequest), finish_reason: "stop" }] }))
      .then(
        (body) => response.end(body),
        () => response.destroy(),
      );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  await owner.set_ai_model.mutate({ url, model: "sample-model", allow_private_network: true });
}
