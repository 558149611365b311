import { parseJson, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { Failure } from "../failure";
import type { Gateway, InputOf } from "../gateway/gateway";
import { patiently } from "../gateway/patiently";
import { withProgress } from "../output/progress";
import type { Answer, Call } from "./answer";

/** Reads each part that was cut from the gateway's copy, so the tool runs only once. */
export async function fetchWhole(gateway: Gateway, { fields }: Call, { truncation, ...answer }: Answer) {
  const { execution_id } = answer;
  const whole: Record<string, unknown> = answer;
  try {
    for (const part of new Set(truncation?.cuts.map((cut) => cut.part ?? "result")))
      whole[part] = await fetchPart(gateway, { execution_id, part, fields });
  } catch (error) {
    const advice = `The tool ran, as the call ${execution_id}, but the rest of its result could not be fetched.`;
    throw error instanceof Failure ? error.advise(advice) : error;
  }
  return whole as Answer;
}

function fetchPart(gateway: Gateway, part: InputOf<"fetch_result">): Promise<Json> {
  return withProgress("Fetching the rest", async (relabel) => {
    const request = { ...part, as_text: true, max_response_chars: limits.maxResponseCharacters };
    let text = "";
    for (;;) {
      const piece = await patiently(() => gateway.run("fetch_result", { ...request, offset: text.length }));
      text += piece.result as string;
      const cut = piece.truncation?.cuts[0];
      if (!cut) return parseJson(text, Infinity);
      relabel(`Fetching the rest: ${Math.floor((100 * cut.offset) / cut.total)}%`);
    }
  });
}
