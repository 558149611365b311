import { X509Certificate } from "node:crypto";
import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { quoted } from "@/server/platform/text";
import { kindOfAddress } from "@/server/providers/connectors/address";
import { dataPolicyFields, policyFieldsOf } from "@/server/providers/connectors/data-policy";
import { isConnectorKind } from "@/server/providers/connectors/kinds";
import { credentialSchema } from "@/server/providers/credential";
import { accessPolicyEdits } from "@/server/providers/http/access-policy";
import { requireAction } from "../access/actions";
import type { settingsField } from "../builtins/builtin-source";
import type { Caller } from "../identity/caller";
import { lineField } from "../operations/fields";
import type { ReportProgress } from "./import-progress";
import type { ServiceKind } from "./service-source";
import { stdioFields } from "./stdio-source";

function findUrlProblem(text: string): string | undefined {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) return "must be an address that starts with http:// or https://";
  return url.username || url.password ? "must not hold a user name or password; give those as `auth`" : undefined;
}

const urlField = lineField(4096).superRefine((text, context) => {
  const problem = findUrlProblem(text);
  if (problem) context.addIssue(problem);
});

function isCertificate(text: string): boolean {
  try {
    return new X509Certificate(text).raw.length > 0 && !text.includes("PRIVATE KEY");
  } catch {
    return false;
  }
}

export const caCertificateField = z
  .string()
  .max(500_000)
  // As it is pasted from JSON, from an indented file, or from Windows.
  .overwrite((text) =>
    text
      .replaceAll("\\n", "\n")
      .replace(/\s*\n\s*/g, "\n")
      .trim(),
  )
  .refine(isCertificate, "must be a certificate as PEM, from -----BEGIN CERTIFICATE----- on, and no private key")
  .describe("For a connector whose system has a private certificate authority: its certificate, as PEM.");

// An interface hands a large one over as UTF-8, so that it is never decoded on the main thread.
const documentField = z
  .custom<string | Uint8Array>(
    (value) => typeof value === "string" || value instanceof Uint8Array,
    "must be a string: the document's text",
  )
  .meta({ type: "string" });

export const networkAgentField = lineField(40)
  .toLowerCase()
  .regex(/^[a-z\d][\w-]*$/, "must be letters, digits, `-` and `_`, such as eu-prod");

/** What an admin says of where a service is, when adding it or importing it again. */
export const sourceFields = {
  url: lineField(4096)
    .optional()
    .describe(
      "The MCP server, a plain API's base URL, one in place of the document's, or a connector's address, which is kept sealed.",
    ),
  spec: documentField.optional().describe("The OpenAPI document's text, JSON or YAML."),
  spec_url: urlField.optional(),
  auth: credentialSchema.optional().describe("Kept sealed, as the organization's shared credential."),
  allow_private_network: z.boolean().optional().describe("Operator only."),
  ca_certificate: caCertificateField.nullable().optional(),
  local_only: z
    .boolean()
    .optional()
    .describe("A data-plane agent reaches it from inside its network, and the gateway never does."),
  network_agent: networkAgentField.optional().describe("For local_only, where there are several: the agent's name."),
  ...stdioFields,
};

export const accessPolicyField = accessPolicyEdits
  .extend({
    tables: dataPolicyFields.tables.nullish(),
    masked_columns: dataPolicyFields.masked_columns.nullish(),
    max_rows: dataPolicyFields.max_rows.nullish(),
    writes: dataPolicyFields.writes.nullish(),
  })
  .describe(`What the kind "http" may send, or a connector may reach. Null takes a connector's setting away.`);

export type PolicyEdits = z.output<typeof accessPolicyField>;

/** A setting that nothing would enforce is refused. */
export function requirePolicyFits(kind: ServiceKind, edits: PolicyEdits | undefined): void {
  if (!edits) return;
  if (kind !== "http" && !isConnectorKind(kind))
    throw invalidArgument("access_policy", 'is only for the kind "http" and for connectors');
  const fields = kind === "http" ? Object.keys(accessPolicyEdits.shape) : policyFieldsOf(kind);
  const [stray] =
    Object.entries<unknown>(edits).find(([field, value]) => value != null && !fields.includes(field)) ?? [];
  if (stray)
    throw invalidArgument(`access_policy.${stray}`, `is not for the kind "${kind}", which takes ${quoted(fields)}`);
}

/** Only a connector takes other schemes than the web's, a password in its address, and a certificate. */
export function requireAddressFits({ kind, url, ca_certificate }: Partial<SourceInput>): void {
  if (kind && isConnectorKind(kind)) return;
  if (ca_certificate) throw invalidArgument("ca_certificate", "is only for a connector. Give its `kind`");
  const problem = url === undefined ? undefined : findUrlProblem(url);
  const other = url && kindOfAddress(url);
  if (problem) throw invalidArgument("url", other ? `is an address for the kind "${other}"` : problem);
}

export type SourceInput = z.output<z.ZodObject<typeof sourceFields>> & {
  kind: ServiceKind;
  access_policy?: PolicyEdits;
  dry_run?: boolean;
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
  // A data-plane agent's own settings say what it may reach and run.
  const isLocal = input.local_only ?? input.network_agent !== undefined;
  const usesOwnMachine = input.allow_private_network || input.kind === "stdio" || input.command;
  if ((usesOwnMachine && !isLocal) || movesBuiltin) requireAction(caller, "operator");
}
