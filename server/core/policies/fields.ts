import { z } from "zod";
import { jsonObjectField, orJsonText, toolNameField } from "../operations/fields";
import { policyEffects } from "./enforce";
import { policyTypes, type PolicyRule } from "./parameter-policy";

export const fieldNameField = z.string().min(1).max(500).describe("An argument, or a path: message.to, items[].id.");
export const policyTypeField = z.enum(policyTypes);

export const draftFields = {
  tool_name: toolNameField,
  field_name: fieldNameField,
  policy_type: policyTypeField,
  policy_value: orJsonText(jsonObjectField)
    .default({})
    .describe(
      'allowlist, denylist, domain_allowlist: {"values":[…]}. range: {"min":0,"max":9}. required_override: {}. The rest: {"value":…}.',
    ),
};

export const expectedField = orJsonText(z.array(jsonObjectField))
  .optional()
  .describe("The policy_values that you last saw here; [] for none. If they have changed since, nothing is saved.");

const draftShape = z.strictObject({ ...draftFields, expected: expectedField });
export type DraftInput = z.output<typeof draftShape>;
export const draftsField = z.array(draftShape).max(100);

export const ruleShape = z.object({
  field_name: z.string(),
  policy_type: policyTypeField,
  policy_value: jsonObjectField,
});

export function describeRule({ field, type, value }: PolicyRule): z.output<typeof ruleShape> {
  return { field_name: field, policy_type: type, policy_value: value };
}

export const appliedShape = z.object({
  field_name: z.string(),
  policy_type: policyTypeField,
  effect: z.enum(policyEffects),
});

export const readsPolicies = { scope: "admin", action: "tool-permissions:Read" } as const;
