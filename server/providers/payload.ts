import { ToolgateError } from "@/server/platform/errors";
import { parseJson, type Json } from "@/server/platform/json";

// Most prose is ruled out here, which spares it the cost of an exception.
const mayBeJson = /^\s*[{["\dtfn-]/;

/** An upstream's text as a value: parsed if it is JSON, else as it came. */
export function readPayload(text: string): Json {
  if (!mayBeJson.test(text)) return text;
  try {
    return parseJson(text);
  } catch (error) {
    if (!(error instanceof ToolgateError)) return text;
    throw new ToolgateError(
      error.code,
      `The upstream's reply can't be passed on. ${error.message}`,
      { sent: true },
      { fault: "upstream" },
    );
  }
}
