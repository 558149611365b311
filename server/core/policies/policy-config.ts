import { z } from "zod";
import { messageOf } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { compareNumbers, isJsonNumber, type JsonNumber } from "@/server/platform/json-schema/decimals";
import { linearPattern } from "@/server/platform/json-schema/safe-pattern";
import { parseInput } from "@/server/platform/parse-input";
import { kindOf } from "./denylist";
import { normalizeDomainEntry } from "./domains";
import type { PolicyType } from "./parameter-policy";

const maxConfigCharacters = 256 * 1024;

const anyValue = z.custom<Json>((value) => value !== undefined, "is required");
const scalar = z.custom<Json>(
  (value) => !["array", "object"].includes(kindOf(value as Json)),
  "must be text, a number, true, false or null",
);
const bound = z.custom<JsonNumber>(isJsonNumber, "must be a number").nullish();
const limit = z.preprocess((value) => (isJsonNumber(value) ? Number(String(value)) : value), z.int32().min(0));

const domain = z.string().transform((text, context) => {
  const entry = normalizeDomainEntry(text);
  if (!entry) context.addIssue(`must be a domain such as example.com or *.example.com, which "${text}" is not`);
  return entry ?? text;
});

const pattern = z
  .string()
  .min(1)
  .max(1000)
  .superRefine((source, context) => {
    try {
      linearPattern(source);
    } catch (error) {
      context.addIssue(`must be a regular expression with no lookarounds or back-references (${messageOf(error)})`);
    }
  });

const range = z
  .strictObject({ min: bound, max: bound })
  .refine(({ min, max }) => min != null || max != null, "needs a min, a max or both")
  .refine(
    ({ min, max }) => !isJsonNumber(min) || !isJsonNumber(max) || compareNumbers(min, max) <= 0,
    "has a min above its max",
  )
  .transform(({ min, max }) => ({ ...(min != null && { min }), ...(max != null && { max }) }));

const addsSomething = (value: Json) => !["null", '""', "[]"].includes(stringifyJson(value));

const configs: Record<PolicyType, z.ZodType<JsonObject>> = {
  default_value: z.strictObject({ value: anyValue }),
  forced_value: z.strictObject({ value: anyValue }),
  forced_append: z.strictObject({ value: anyValue.refine(addsSomething, "must not be empty") }),
  required_override: z.strictObject({}),
  allowlist: z.strictObject({ values: z.array(scalar) }),
  denylist: z.strictObject({ values: z.array(scalar).min(1) }),
  domain_allowlist: z.strictObject({ values: z.array(domain).transform((entries) => [...new Set(entries)]) }),
  pattern: z.strictObject({ value: pattern }),
  range,
  max_length: z.strictObject({ value: limit }),
  max_items: z.strictObject({ value: limit }),
};

/** A policy's configuration in the form in which it is stored. */
export function parseConfig(type: PolicyType, config: JsonObject): JsonObject {
  if (stringifyJson(config).length > maxConfigCharacters)
    throw invalidArgument("policy_value", `must be at most ${maxConfigCharacters} characters of JSON`);
  return parseInput(z.object({ policy_value: configs[type] }), { policy_value: config }).policy_value;
}
