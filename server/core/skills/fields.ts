import { z } from "zod";
import { isJsonObject } from "@/server/platform/json";
import { idField } from "../operations/fields";

export const skillIdField = idField.describe("From list_skills.");

export const pathField = z.string().describe("Such as references/guide.md.");

export const versionField = z.int32().min(1);

export const pastVersionField = versionField.optional().describe("An earlier version. Needs the right to edit.");

export const expectedVersionField = versionField
  .optional()
  .describe("The `version` that you read. A newer one is a CONFLICT.");

export const expectedDigestField = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^([0-9a-f]{64}|none)$/, 'must be a `sha256` from read_skill_file, or "none"')
  .optional()
  .describe('The file\'s `sha256` as you read it, or "none" for a new file. Only a change to this file is a CONFLICT.');

/** As `writeFile` takes it. */
export const expectedDigestOf = (given: string | undefined) => (given === "none" ? null : given);

/** Half of a surrogate pair has no UTF-8, and would be stored as another character. */
export const textField = z.string().refine((text) => text.isWellFormed(), "must be valid Unicode text");

export const organizationIdField = idField.optional().describe("Only the organization that you act in.");

export const readsSkills = { scope: "skills:read", action: null, feature: "skills" } as const;
export const writesSkills = { scope: "skills:write", action: null, feature: "skills" } as const;

/** What makes an operation one of the skill tools. */
export const skillTool = { group: "skills", billable: true, loggedInput: withoutText } as const;

/** Any other may hold a skill's text: a search's pattern, say, or content under a mistyped name. */
const loggedInputs = new Set([
  ...["skill_id", "org_id", "owner_id", "visibility", "query", "source", "sort", "cursor", "expected_sha256"],
  ...["path", "from_path", "to_path", "path_glob"],
]);

/** Owners read the log of calls, and must not find a private skill there. */
function withoutText(input: unknown): unknown {
  if (!isJsonObject(input)) return input;
  const logged = (name: string, value: unknown) => {
    if (typeof value === "number" || typeof value === "boolean" || loggedInputs.has(name)) return value;
    // The skill's name follows its id.
    if (name === "uri" && typeof value === "string") return value.replace(/^(skill:\/\/[^/]+\/)[^/]+/, "$1[PRIVATE]");
    return "[PRIVATE]";
  };
  return Object.fromEntries(Object.entries(input).map(([name, value]) => [name, logged(name, value)]));
}
