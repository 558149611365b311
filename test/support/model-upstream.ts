import { stringifyJson } from "@/server/platform/json";
import { startLocalServer } from "./local-server";

/** What the model does with one request. A string is its text. */
export type Turn =
  | string
  /** Arguments in a string are sent as they are written. */
  | { text?: string; calls?: [name: string, args: object | string][]; isCut?: boolean }
  | { status: number; says?: string; headers?: Record<string, string> };

/** A request, in either wire format. */
interface Prompt {
  system: string;
  tools: { name: string; description: string; schema: object }[];
  /** The tools' answers so far, oldest first. */
  results: string[];
  /** All of it. */
  body: string;
}

interface Block {
  type: string;
  id?: string;
  text?: string;
  tool_use_id?: string;
  content?: string;
}

interface WireRequest {
  model: string;
  max_tokens?: number;
  response_format?: object;
  system?: Block[];
  messages: { role: string; content: string | Block[] | null; tool_calls?: { id: string }[]; tool_call_id?: string }[];
  tools?: ({ name: string; description: string; input_schema: object } & {
    function?: { name: string; description: string; parameters: object };
  })[];
}

export const modelKey = "model-key-0123456789abcdef";

function read(request: WireRequest, body: string) {
  const blocks = request.messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
  const asked = [
    ...blocks.filter(({ type }) => type === "tool_use"),
    ...request.messages.flatMap(({ tool_calls = [] }) => tool_calls),
  ];
  const answers = [
    ...blocks.filter(({ type }) => type === "tool_result").map((one) => [one.tool_use_id, one.content]),
    ...request.messages.filter(({ role }) => role === "tool").map((one) => [one.tool_call_id, one.content]),
  ] as [string, string][];
  const prompt: Prompt = {
    system: request.system?.[0]?.text ?? (request.messages[0]?.content as string),
    tools: (request.tools ?? []).map((tool) => {
      const { name, description } = tool.function ?? tool;
      return { name, description, schema: tool.function?.parameters ?? tool.input_schema };
    }),
    results: answers.map(([, text]) => text),
    body,
  };
  return { prompt, isPaired: asked.map(({ id }) => id).join() === answers.map(([id]) => id).join() };
}

let callCount = 0;

function write(isAnthropic: boolean, model: string, turn: Exclude<Turn, string | { status: number }>): object {
  const { text, calls = [], isCut } = turn;
  if (isAnthropic) {
    const uses = calls.map(([name, input]) => ({ type: "tool_use", id: `toolu_${++callCount}`, name, input }));
    return {
      ...{ id: "msg_1", type: "message", role: "assistant", model },
      content: [...(text ? [{ type: "text", text }] : []), ...uses],
      stop_reason: isCut ? "max_tokens" : calls[0] ? "tool_use" : "end_turn",
      usage: { input_tokens: 1, output_tokens: 1 },
    };
  }
  const uses = calls.map(([name, args]) => ({
    ...{ id: `call_${++callCount}`, type: "function" },
    function: { name, arguments: typeof args === "string" ? args : stringifyJson(args) },
  }));
  const message = { role: "assistant", content: text ?? null, tool_calls: uses[0] && uses };
  const finish_reason = isCut ? "length" : calls[0] ? "tool_calls" : "stop";
  return { id: "chatcmpl-1", object: "chat.completion", model, choices: [{ index: 0, message, finish_reason }] };
}

/**
 * A scripted model that speaks OpenAI's chat completions and Anthropic's messages. Like them, it refuses a wrong key
 * and a tool call with no answer. Like a plain compatible server, it has no JSON mode.
 */
export async function startModelUpstream() {
  const prompts: Prompt[] = [];
  let script: (Turn | Promise<Turn>)[] = [];
  const server = await startLocalServer(async ({ url, headers, body }, response) => {
    const isAnthropic = url === "/v1/messages";
    const send = (status: number, json: object, more?: object) =>
      response.writeHead(status, { "content-type": "application/json", ...more }).end(stringifyJson(json));
    const refuse = (status: number, message = "It failed.", more?: object) =>
      send(status, { type: "error", error: { type: "api_error", message } }, more);
    if (!isAnthropic && url !== "/v1/chat/completions") return refuse(404, "Unknown path.");
    const key = isAnthropic ? headers["x-api-key"] : headers.authorization?.replace(/^Bearer /, "");
    if (key !== modelKey) return refuse(401, `Incorrect API key provided: ${String(key)}`);
    const request = JSON.parse(body) as WireRequest;
    const { prompt, isPaired } = read(request, body);
    const lacksRequired = isAnthropic && !(headers["anthropic-version"] && request.max_tokens);
    if (!isPaired || lacksRequired || request.response_format) return refuse(400, "Invalid request.");

    prompts.push(prompt);
    const turn = await ((script.length > 1 ? script.shift() : script[0]) ?? "OK");
    if (typeof turn !== "string" && "status" in turn) return refuse(turn.status, turn.says, turn.headers);
    return send(200, write(isAnthropic, request.model, typeof turn === "string" ? { text: turn } : turn));
  });
  return {
    ...server,
    prompts,
    /** For `set_ai_model`. */
    settings: { url: `${server.origin}/v1`, model: "stand-in", api_key: modelKey, allow_private_network: true },
    /** Forgets the prompts so far. The last turn repeats. */
    script(...turns: (Turn | Promise<Turn>)[]) {
      script = turns;
      prompts.length = 0;
    },
  };
}
