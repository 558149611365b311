import { z } from "zod";
import { credentialSchema } from "@/server/providers/credential";
import { accessPolicyEdits } from "@/server/providers/http/access-policy";
import { requireAction } from "../access/actions";
import type { settingsField } from "../builtins/builtin-source";
import type { Caller } from "../identity/caller";
import { lineField } from "../operations/fields";
import type { ReportProgress } from "./import-progress";
import type { ServiceKind } from "./service-source";
import { stdioFields } from "./stdio-source";

const urlField = lineField(4096).superRefine((text, context) => {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol))
    context.addIssue("must be an address that starts with http:// or https://");
  else if (url.username || url.password)
    context.addIssue("must not hold a user name or password; give those as `auth`");
});

// An interface hands a large one over as UTF-8, so that it is never decoded on the main thread.
const documentField = z
  .custom<string | Uint8Array>(
    (value) => typeof value === "string" || value instanceof Uint8Array,
    "must be a string: the document's text",
  )
  .meta({ type: "string" });

/** What an admin says of where a service is, when adding it or importing it again. */
export const sourceFields = {
  url: urlField.optional().describe("The MCP server, a plain API's base URL, or one in place of the document's."),
  spec: documentField.optional().describe("The OpenAPI document's text, JSON or YAML."),
  spec_url: urlField.optional(),
  auth: credentialSchema.optional().describe("Kept sealed, as the organization's shared credential."),
  allow_private_network: z.boolean().optional().describe("Operator only."),
  ...stdioFields,
};

export const accessPolicyField = accessPolicyEdits.describe('For the kind "http": what its generic tool may send.');

export type SourceInput = z.output<z.ZodObject<typeof sourceFields>> & {
  kind: ServiceKind;
  access_policy?: z.output<typeof accessPolicyField>;
  settings?: z.output<typeof settingsField>;
  report?: ReportProgress;
  /** Its tools are known already, so its server, program or document is not asked. */
  isUnread?: boolean;
};

export const refreshMinutesField = z
  .int()
  .min(1)
  .max(525_600)
  .nullable()
  .describe("How often its tools are read again; null for never. The default is 60.");

export const acceptChangesField = z.boolean().describe("Accept the upstream's changes to its tools without a review.");

export function requireMayReach(caller: Caller, input: Partial<SourceInput>): void {
  // Members who sign in at a built-in service's provider trust that their tokens go nowhere else.
  const movesBuiltin = input.kind === "builtin" && input.url;
  if (input.allow_private_network || input.kind === "stdio" || input.command || movesBuiltin)
    requireAction(caller, "operator");
}
