import { z } from "zod";
import { subjectIdField } from "./subjects";
import { accessRules } from "./tool-access";

export const targetField = subjectIdField.describe(
  "A member's id from list_users. A group's or the organization's id works too.",
);
export const verdictShape = z.object({ allowed: z.boolean(), rule: z.enum(accessRules), group: z.string().optional() });
