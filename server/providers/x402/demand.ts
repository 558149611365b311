import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import type { OutboundReply } from "@/server/platform/outbound/exchange";

// How a demand for payment is told from any other failure. Nothing here loads the x402 packages.

/** A demand as it came, unchecked. It travels in a failure's `details.x402` until the pipeline takes it out. */
export interface RawDemand {
  /** Where the payment belongs: in a header, or in the request's `_meta`. */
  form: "http" | "mcp";
  /** Null if its header can't be decoded. */
  terms: Json;
  /** Set if it came from somewhere else than the service. */
  foreignOrigin?: string;
}

export function decodeHeader(value: string | string[]): Json {
  try {
    return JSON.parse(Buffer.from(String(value), "base64").toString()) as Json;
  } catch {
    return null;
  }
}

const isDemand = (value: unknown): value is JsonObject => isJsonObject(value) && "x402Version" in value;

/** Version 2 states its terms in a header, and version 1 in the body. Any other 402 is no demand. */
export function demandInReply({ status, headers, foreignOrigin }: OutboundReply, body: Json): RawDemand | undefined {
  if (status !== 402) return undefined;
  const header = headers["payment-required"];
  if (header !== undefined) return { form: "http", terms: decodeHeader(header), foreignOrigin };
  return isDemand(body) ? { form: "http", terms: body, foreignOrigin } : undefined;
}

/** Among the parts of an MCP failure. */
export function demandAmong(parts: (Json | undefined)[]): RawDemand | undefined {
  const terms = parts.find(isDemand);
  return terms && { form: "mcp", terms };
}

export const demandFailure = (who: string, x402: RawDemand, details: object = {}) =>
  new ToolgateError("PAYMENT_REQUIRED", `${who} asks for an x402 payment, which Toolgate makes only for a tool call.`, {
    ...details,
    x402,
  });

export function demandOf(error: unknown): RawDemand | undefined {
  if (!(error instanceof ToolgateError) || error.code !== "PAYMENT_REQUIRED") return undefined;
  return isJsonObject(error.details.x402) ? (error.details.x402 as unknown as RawDemand) : undefined;
}
