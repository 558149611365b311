import { z } from "zod";
import { errorKinds, ToolgateError, type ErrorCode } from "@/server/platform/errors";
import { isJsonObject, parseJson, type Json } from "@/server/platform/json";
import type { Attachment, ToolOutput } from "./provider";

// How a data-plane agent's answer is read. Its provider has read the upstream's own reply already.

const maxDepth = 1100;

const reply = z.object({
  value: z.unknown().optional(),
  error: z
    .object({
      code: z.enum(Object.keys(errorKinds) as ErrorCode[]),
      message: z.string(),
      fault: z.enum(["caller", "upstream", "gateway"]),
      retryable: z.boolean(),
      // That one becomes a header of the gateway's reply.
      details: z.looseObject({ allowed_methods: z.array(z.string().regex(/^\w+$/)).optional() }),
    })
    .optional(),
});

const output = z.object({
  result: z.custom<Json>((value) => value !== undefined),
  attachments: z
    .array(z.custom<Attachment>((value) => isJsonObject(value) && typeof value.type === "string"))
    .optional(),
  extras: z
    .object({ upstream_text: z.string(), upstream_headers: z.record(z.string(), z.string()) })
    .partial()
    .optional(),
  rowCut: z.object({ rowCount: z.int(), hint: z.string() }).optional(),
});

/** Throws for what is no JSON, or doesn't have the shape. */
export function parseRelayed<T>(shape: z.ZodType<T>, bytes: Buffer | (() => unknown)): T {
  try {
    return shape.parse(typeof bytes === "function" ? bytes() : parseJson(bytes.toString(), maxDepth));
  } catch {
    const message = "The data-plane agent's answer can't be read. Check that it runs the gateway's version.";
    throw new ToolgateError("UPSTREAM_ERROR", message, { sent: true });
  }
}

/** The value that a task answered, or the error that it threw. */
export function readRelayed<T>(shape: z.ZodType<T>, bytes: Buffer): T {
  const { value, error } = parseRelayed(reply, bytes);
  if (error) throw ToolgateError.fromBody(error);
  return parseRelayed(shape, () => value);
}

export const readRelayedOutput = (bytes: Buffer): ToolOutput => readRelayed(output, bytes);
