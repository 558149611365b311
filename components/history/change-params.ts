import {
  parseAsInteger,
  parseAsIsoDateTime,
  parseAsString,
  parseAsStringLiteral,
  type inferParserType,
} from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";
import type { Change } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";

export const changeTypeLabels = {
  sign_in: msg("Sign-ins"),
  password: msg("Passwords"),
  member: msg("Members"),
  invitation: msg("Invitations"),
  group: msg("Groups"),
  group_member: msg("Group membership"),
  access_rule: msg("Tool access"),
  parameter_policy: msg("Parameter policies"),
  action_policy: msg("Management policies"),
  policy_attachment: msg("Policy attachments"),
  key: msg("Keys"),
  service: msg("Services"),
  tool: msg("Tools"),
  connection: msg("Connections"),
  oauth_app: msg("OAuth apps"),
  consent_rule: msg("Consent rules"),
  approval: msg("Approvals"),
  webhook: msg("Webhooks"),
  pause: msg("Emergency stops"),
  parameter_defaults: msg("Saved defaults"),
  skill: msg("Skills"),
  context_document: msg("Context"),
  alert_settings: msg("Alert settings"),
  search_settings: msg("Search settings"),
  ai_settings: msg("AI settings"),
  workflow: msg("Workflows"),
  network_agent: msg("Data-plane agents"),
  spending: msg("Prices, credits and limits"),
  payment_settings: msg("Payment settings"),
  tool_report: msg("Reports on tools"),
  plan: msg("Plans"),
  organization: msg("Organization"),
  sso: msg("Single sign-on"),
} satisfies Record<Change["type"], Message>;

export const changeTypes = Object.keys(changeTypeLabels) as Change["type"][];

export const changeParams = {
  type: parseAsStringLiteral(["any", ...changeTypes] as const).withDefault("any"),
  author: parseAsString.withDefault(""),
  subject: parseAsString.withDefault(""),
  from: parseAsIsoDateTime,
  until: parseAsIsoDateTime,
  /** Holds the later pages still while changes arrive. */
  revision: parseAsInteger,
  page: pageParam,
};

export function changeListInput(params: inferParserType<typeof changeParams>, subjectId?: string) {
  return {
    type: params.type === "any" ? undefined : params.type,
    author_id: params.author || undefined,
    subject_id: subjectId ?? (params.subject || undefined),
    start_time: params.from?.toISOString(),
    end_time: params.until?.toISOString(),
    up_to_revision: params.revision ?? undefined,
    ...pageInput(params.page),
  };
}
