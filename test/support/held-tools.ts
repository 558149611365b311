import { EventEmitter, once } from "node:events";
import { textResult, type FakeTool } from "./mcp-upstream";

export interface HeldCall {
  /** Its JSON-RPC id at the upstream. */
  id: number;
  answer(text: string): void;
  /** Resolves when the gateway drops the request, or the answer has gone. */
  closed: Promise<unknown>;
}

/** The tools `held_read` and `held_write`, whose calls wait until the test answers them. */
export function heldTools() {
  const arrivals = new EventEmitter();
  const waiting: HeldCall[] = [];
  const run: FakeTool["run"] = (_args, request, response) =>
    new Promise((resolve) => {
      const answer = (text: string) => resolve(textResult(text));
      waiting.push({ id: JSON.parse(request.body).id, answer, closed: once(response, "close") });
      arrivals.emit("call");
    });
  return {
    tools: [
      { name: "held_read", readOnly: true, run },
      { name: "held_write", run },
    ] as FakeTool[],
    /** The oldest call that has not been taken, once there is one. */
    async next(): Promise<HeldCall> {
      while (waiting.length === 0) await once(arrivals, "call");
      return waiting.shift() as HeldCall;
    },
    forget: () => void waiting.splice(0),
  };
}
