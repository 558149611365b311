import type { ErrorBody } from "@/server/platform/errors";
import { stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import type { ChatMessage, ChatReply } from "@/server/providers/ai/chat";
import { aiLimits } from "../../ai/limits";
import type { CallAnswer } from "../../execution/call-answer";
import { cutToFit } from "../../results/cut";

/** A run's rounds so far. Stored as JSON, so a change of shape needs a migration. */
export interface Conversation {
  /** `results` has one for each of the reply's calls, once they are answered. */
  rounds: { reply: ChatReply; results: { text: string; isError: boolean }[] }[];
  /** The tools whose answers it holds, or is about to. */
  toolNames: string[];
  /** How long it has waited for a provider that throttles. */
  throttledMs: number;
}

/** What the model asks for. One with a `refusal` is recorded, and never run. */
export interface ModelCall {
  toolName: string;
  args: JsonObject;
  refusal?: ErrorBody;
}

export type ModelCallAnswer = Pick<CallAnswer, "result" | "error" | "truncation" | "upstream_text" | "attachments">;

export const newConversation = (): Conversation => ({ rounds: [], toolNames: [], throttledMs: 0 });

/** Takes one answer for each call of the last round, in their order. */
export function withAnswers(conversation: Conversation, answers: ModelCallAnswer[]): Conversation {
  const last = conversation.rounds.at(-1);
  if (last?.reply.calls.length !== answers.length) throw new Error("Each call of a round needs one answer.");
  const share = Math.floor(aiLimits.resultCharactersPerRound / answers.length);
  const results = answers.map((answer) => ({
    text: showAnswer(answer, Math.min(share, aiLimits.resultCharacters)),
    isError: answer.error !== undefined,
  }));
  return { ...conversation, rounds: conversation.rounds.with(-1, { ...last, results }) };
}

/** Of an error's details only the upstream's own words are shown, so no token or link to an approval is. */
function showAnswer({ result, error, truncation, upstream_text, attachments }: ModelCallAnswer, room: number): string {
  const whole: JsonObject = error
    ? { error: error.code, message: error.message, upstream_body: (error.details.upstream_body ?? null) as Json }
    : { result: result ?? null, ...(upstream_text && { upstream_text }) };
  const { value, cuts } = cutToFit(whole, room);
  const losses = cuts.map(({ place, kept, total, unit }) => `${place.join(".")} has ${kept} of ${total} ${unit}`);
  const notes = [
    (truncation ?? losses[0]) &&
      `This answer was too long, and is not whole${truncation ? "" : `: ${losses.slice(0, 5).join("; ")}`}. ` +
        "If you need the rest of a read, ask for less at a time. Never repeat a write for it.",
    attachments?.[0] && `It came with ${attachments.length} files, which can't be shown.`,
  ];
  return [stringifyJson(value), ...notes.filter(Boolean)].join("\n\n");
}

export function messagesOf({ rounds }: Conversation): ChatMessage[] {
  return rounds.flatMap(({ reply, results }): ChatMessage[] => [
    { role: "assistant", reply },
    {
      role: "tool",
      results: reply.calls.map((call, index) => ({ call, ...(results[index] as (typeof results)[number]) })),
    },
  ]);
}
