import { messageOf, ToolgateError } from "@/server/platform/errors";
import { isJsonObject, parseJson, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { compileArgumentCheck, type ArgumentCheck } from "@/server/platform/json-schema/validator";
import type { Ask, ChatMessage } from "./chat";

// The schema goes into the prompt and is checked here, since many servers lack a JSON mode or take only some schemas.

const checks = new WeakMap<JsonObject, ArgumentCheck>();

/** Throws a plain `Error` if the schema is unusable. */
export function checkOf(schema: JsonObject): ArgumentCheck {
  let check = checks.get(schema);
  if (!check) checks.set(schema, (check = compileArgumentCheck(schema)));
  return check;
}

/** Models put JSON into a code fence, or between two sentences. */
export function findJson(text: string): Json | undefined {
  const between = (open: string, close: string) => text.slice(text.indexOf(open), text.lastIndexOf(close) + 1);
  const fenced = /```[a-z]*\r?\n([^]*?)```/i.exec(text)?.[1];
  const [brace, bracket] = [text.indexOf("{"), text.indexOf("[")];
  const outermost = bracket !== -1 && (brace === -1 || bracket < brace) ? between("[", "]") : between("{", "}");
  for (const candidate of [text, fenced ?? "", outermost]) {
    try {
      return parseJson(candidate);
    } catch {
      continue;
    }
  }
  return undefined;
}

function faultOf(value: Json | undefined, schema: JsonObject): string | undefined {
  if (value === undefined) return "It is not JSON.";
  try {
    checkOf(schema)(value as JsonObject);
    return undefined;
  } catch (error) {
    return messageOf(error).replaceAll("The input", "It").replaceAll("known argument", "known field");
  }
}

/** JSON that fits `schema`. A model that misses is told why, and gets one more try. */
export async function askForJson(ask: Ask, task: string, text: string, schema: JsonObject): Promise<Json> {
  const system = `${task}\n\nAnswer with JSON alone, and no other text. It must fit this JSON Schema:\n${stringifyJson(schema)}`;
  const messages: ChatMessage[] = [{ role: "user", text }];
  for (let isLastTry = false; ; isLastTry = true) {
    const reply = await ask({ system, messages });
    const value = findJson(reply.text);
    const fault = faultOf(value, schema);
    if (!fault) return value as Json;
    if (isLastTry)
      throw new ToolgateError(
        "UPSTREAM_ERROR",
        `The model's answer did not fit what was asked for, twice. ${fault} Retry, or ask for something simpler.`,
        { reason: "invalid_answer", upstream_body: isJsonObject(value) ? value : reply.text },
        { retryable: true },
      );
    if (reply.text && reply.calls.length === 0)
      messages.push({ role: "assistant", reply }, { role: "user", text: `That answer is refused. ${fault} Mend it.` });
  }
}
