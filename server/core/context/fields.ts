import { z } from "zod";
import { lineField } from "../operations/fields";
import { findCredential } from "../redaction/find-credential";
import { contextLimits } from "./limits";

export const layerField = z
  .enum(["personal", "organization"])
  .default("personal")
  .describe("Only a person in the dashboard can name the organization's.");
export type Layer = z.output<typeof layerField>;

export const documentField = lineField(contextLimits.nameCharacters)
  .regex(/[\p{L}\p{N}]/u, "must hold a letter or a digit")
  .refine((name) => name.length > contextLimits.nameCharacters || !findCredential(name), "must not hold a credential")
  .describe("Its name. Letter case and a final .md don't matter.");

export const nameKeyOf = (name: string) =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/(?<=.)\.md$/, "");

export const contentField = z
  .string()
  .refine((text) => !/[\0\p{Cs}]/u.test(text), "must be text, with no NUL character or half of a surrogate pair")
  .describe("Markdown.");

export const expectedVersionField = z
  .int32()
  .min(0)
  .optional()
  .describe("The version that you read, or 0 for a new document. If it has changed since, nothing is written.");

export const savedDocument = z.object({ document: z.string(), version: z.int(), characters: z.int() });
