import { z } from "zod";
import { subjectName } from "../access/subjects";
import { serviceKinds } from "../catalog/service-source";
import { storedAsField } from "../networks/resolver";

export const connectionRules = ["either", "shared", "personal"] as const;
export type ConnectionRule = (typeof connectionRules)[number];

export const audiences = ["everyone", "admins", "listed"] as const;
export type Audience = (typeof audiences)[number];

export const checkStatuses = [
  "verified",
  "reauth_required",
  "insufficient_permissions",
  "permission_denied",
  "rate_limited",
  "temporarily_unavailable",
  "verification_failed",
  "unsupported",
  "not_connected",
] as const;
export type CheckStatus = (typeof checkStatuses)[number];

const pastedTypes = ["bearer", "api_key", "basic", "headers", "client_credentials"] as const;

export const connectionRow = z.object({
  connection_id: z.string(),
  service: z.string(),
  name: z.string(),
  connected_as: z.string().nullable().describe("The account, as its provider names it."),
  ownership: z.enum(["personal", "shared"]),
  auth_type: z
    .enum([...pastedTypes, "oauth"])
    .nullable()
    .describe("Null if the credential can't be read."),
  stored_as: storedAsField,
  scopes: z.array(z.string()).optional(),
  status: z.enum(checkStatuses).nullable().describe("Of the last check."),
  checked_at: z.string().nullable(),
  created_at: z.string(),
  supports_account_selection: z.boolean().describe("Whether you can give its id to execute_tool."),
});

export const managedConnectionRow = connectionRow.extend({
  user_id: z.string().nullable().describe("Whose it is, if it is personal."),
  user_name: z.string().nullable(),
  user_kind: z.enum(["person", "agent"]).nullable(),
  audience: z.enum(audiences).nullable().describe("Who may use a shared one, beside shared_with."),
  shared_with: z.array(subjectName),
});

/** A credential is `{ type, ...fixed }` with each field's value under its name, or in `headers` for that type. */
export const credentialForm = z.object({
  type: z.enum(pastedTypes),
  label: z.string(),
  help: z.string().optional(),
  url: z.string().optional().describe("Where to get it."),
  fixed: z.record(z.string(), z.string()).optional(),
  fields: z.array(z.object({ name: z.string(), label: z.string(), is_secret: z.boolean() })),
});
export type CredentialForm = z.output<typeof credentialForm>;

const signInStates = ["ready", "needs_app", "untried", "none"] as const;
export type SignInState = (typeof signInStates)[number];

export const connectableService = z.object({
  name: z.string(),
  display_name: z.string(),
  kind: z.enum(serviceKinds),
  summary: z.string().optional(),
  logo: z.string().optional(),
  host: z.string().optional().describe("Where its credentials are sent."),
  token_hosts: z.array(z.string()).describe("Where a sign-in's tokens are also sent, to renew, revoke or name it."),
  may_use: z.boolean().describe("False where you only manage it, or only have an account left to remove."),
  tool_count: z.int(),
  readiness: z.enum(["ready", "needs_credential", "unavailable"]),
  needs_credential: z.boolean().describe("It is known to need one."),
  awaiting_authorization: z.boolean(),
  rule: z.enum(connectionRules),
  sign_in: z
    .enum(signInStates)
    .describe("needs_app: an admin must set its OAuth app. untried: an MCP server that may offer OAuth."),
  takes_sign_in: z.boolean().describe("It can have an OAuth app."),
  credential_forms: z.array(credentialForm).describe("What can be pasted, the likeliest first."),
  connections: z.array(connectionRow),
});

export const oauthAppDetails = z.object({
  service: z.string(),
  is_set: z.boolean(),
  is_registered: z.boolean().describe("Toolgate registered it by itself."),
  client_id: z.string().nullable(),
  has_secret: z.boolean(),
  redirect_url: z.string(),
  scopes: z.array(z.string()),
  default_scopes: z.array(z.string()),
  authorize_url: z.string().nullable(),
  token_url: z.string().nullable(),
  revoke_url: z.string().nullable(),
  userinfo_url: z.string().nullable(),
  client_auth: z.enum(["form", "basic"]),
  allow_private_network: z.boolean(),
  can_edit_endpoints: z.boolean(),
  setup: z.object({ url: z.string().optional(), steps: z.array(z.string()) }),
  connection_count: z.int().describe("Connections that were made by signing in."),
});
