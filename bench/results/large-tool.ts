import type { McpConnection } from "../mcp-connection";
import type { ShapeName } from "./shapes";

interface ToolResult {
  isError?: boolean;
  content: { text: string }[];
  structuredContent?: unknown;
}

interface Answer {
  execution_id: string;
  result: unknown;
  truncation?: { original_chars: number; cuts: { offset: number }[] };
}

/** How to get the upstream's `large` through a target, and to know that its answer is right. */
export interface LargeTool {
  toCall(shape: ShapeName): { name: string; arguments: object };
  isRight(result: unknown, sent: string): boolean;
}

export const directLarge: LargeTool = {
  toCall: (shape) => ({ name: "large", arguments: { shape } }),
  isRight(result, sent) {
    const { content, structuredContent } = result as ToolResult;
    return (structuredContent ? JSON.stringify(structuredContent) : content[0]?.text) === sent;
  },
};

const answerIn = (result: unknown) => JSON.parse((result as ToolResult).content[0]?.text ?? "") as Answer;
const asJson = (sent: string) => (sent.startsWith("{") ? sent : JSON.stringify(sent));

/** On default settings the answer is the result's start, and says how long the whole is. */
export const governedLarge = (service: string): LargeTool => ({
  toCall: (shape) => ({ name: "execute_tool", arguments: { tool_name: `${service}_large`, arguments: { shape } } }),
  isRight(result, sent) {
    const whole = asJson(sent);
    const { text = "" } = (result as ToolResult).content[0] ?? {};
    const isStart = text.includes(`"result":${whole.slice(0, 40_000)}`);
    return isStart && answerIn(result).truncation?.original_chars === whole.length;
  },
});

/** Reads the stored copy of a governed answer to its end. Resolves with the check that it is all of `sent`. */
export async function fetchWhole(connection: McpConnection, result: unknown): Promise<(sent: string) => boolean> {
  const { execution_id } = answerIn(result);
  const pieces: unknown[] = [];
  for (let offset: number | undefined = 0; offset !== undefined;) {
    const input = { execution_id, offset, as_text: true, max_response_chars: 500_000 };
    const piece = answerIn(await connection.request("tools/call", { name: "fetch_result", arguments: input }));
    pieces.push(piece.result);
    offset = piece.truncation?.cuts[0]?.offset;
  }
  return (sent) => pieces.join("") === asJson(sent);
}
