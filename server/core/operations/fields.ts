import { z } from "zod";
import { isJsonObject, parseJson, type JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import type { Authority } from "../access/actions";

// Fields that several operations share. None lets through what a database can't store or look up.

/** Inputs that are of use only with an action. An MCP tool lists them to those who have it, and `run` still checks. */
export const listedOnlyWith = z.registry<{ action: Authority }>();

export const lineField = (maxLength: number) =>
  z
    .string()
    .trim()
    .max(maxLength)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "must be one line of text with no control characters");

/** A name that a person gives to something. */
export const labelField = lineField(100).min(1);

export const idField = lineField(100).toLowerCase().min(1);

/** Exact: a near miss gets suggestions, never a guess. */
export const toolNameField = z.string().min(1).max(256);

export const serviceNameField = lineField(100).toLowerCase();

export const defaultAccessField = z.enum(["everyone", "admins"]);
export type DefaultAccess = z.output<typeof defaultAccessField>;

export const timeField = z
  .string()
  .trim()
  .pipe(
    z.iso.datetime({ offset: true, error: "must be an ISO 8601 time with an offset, such as 2027-01-31T09:00:00Z" }),
  )
  .refine((text) => {
    const year = new Date(text).getUTCFullYear();
    // Text that is no time at all has been told so already.
    return Number.isNaN(year) || (year >= 1970 && year <= 9999);
  }, "must be in the years 1970 to 9999, in UTC");

export const jsonObjectField = z.custom<JsonObject>(isJsonObject, "must be a JSON object").meta({ type: "object" });

/** Advertised as the value itself. Some clients can only send it as JSON in a string. */
export function orJsonText<Schema extends z.ZodType>(schema: Schema) {
  return z.preprocess((value: z.input<Schema> | string, context) => {
    if (typeof value !== "string") return value;
    try {
      return parseJson(value, limits.jsonDepth, limits.exactNumbersInRequest);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      context.addIssue(`is a string that holds no valid JSON (${error.message})`);
      return value;
    }
  }, schema);
}

export function pageFields(defaultLimit: number, maxLimit: number) {
  return {
    limit: z.int().min(1).max(maxLimit).default(defaultLimit),
    offset: z.int32().min(0).default(0),
  };
}

export const pageSummary = { total: z.int(), offset: z.int(), limit: z.int(), has_more: z.boolean() };

interface Page {
  limit: number;
  offset: number;
}

export function summarizePage(total: number, { limit, offset }: Page) {
  return { total, offset, limit, has_more: offset + limit < total };
}

export function pageOf<T>(items: T[], { limit, offset }: Page): T[] {
  return items.slice(offset, offset + limit);
}
