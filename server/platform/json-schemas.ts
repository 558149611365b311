import { z } from "zod";

export type ObjectSchema = z.core.JSONSchema.JSONSchema & { type: "object" };

/** An operation's input or output as JSON Schema, with nothing in it that costs a model tokens and tells it nothing. */
export function jsonSchemaOf(schema: z.ZodType, io: "input" | "output"): ObjectSchema {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override({ jsonSchema }) {
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return rest as ObjectSchema;
}
