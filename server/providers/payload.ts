import { ToolgateError } from "@/server/platform/errors";
import { parseJson, type Json } from "@/server/platform/json";

/** Reading, masking and cutting take about 25 ms a megabyte, so a larger reply is left to a worker thread. */
export const maxInlineBytes = 256 * 1024;

// Most prose is ruled out here, which spares it the cost of an exception.
const mayBeJson = /^\s*[{["\dtfn-]/;

/** An upstream's text as a value: parsed if it is JSON, else as it came. */
export function readPayload(text: string): Json {
  if (!mayBeJson.test(text)) return text;
  try {
    return parseJson(text);
  } catch (error) {
    // Nesting is counted before the syntax is read, and prose or a coloured log can open any number of brackets.
    if (!(error instanceof ToolgateError) || !isJsonContainer(text)) return text;
    throw new ToolgateError(
      error.code,
      `The upstream's reply can't be passed on. ${error.message}`,
      { sent: true },
      { fault: "upstream" },
    );
  }
}

function isJsonContainer(text: string): boolean {
  try {
    return /[\]}]/.test(text.trimEnd().slice(-1)) && typeof JSON.parse(text) === "object";
  } catch {
    return false;
  }
}
