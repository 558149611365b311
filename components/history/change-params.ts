import {
  parseAsInteger,
  parseAsIsoDateTime,
  parseAsString,
  parseAsStringLiteral,
  type inferParserType,
} from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";
import type { Change } from "@/components/api/types";

export const changeTypeLabels = {
  sign_in: "Sign-ins",
  password: "Passwords",
  member: "Members",
  invitation: "Invitations",
  group: "Groups",
  group_member: "Group membership",
  access_rule: "Tool access",
  parameter_policy: "Parameter policies",
  action_policy: "Management policies",
  policy_attachment: "Policy attachments",
  key: "Keys",
  service: "Services",
  tool: "Tools",
  connection: "Connections",
  oauth_app: "OAuth apps",
  consent_rule: "Consent rules",
  approval: "Approvals",
  webhook: "Webhooks",
  pause: "Emergency stops",
  parameter_defaults: "Saved defaults",
  skill: "Skills",
  context_document: "Context",
  alert_settings: "Alert settings",
  search_settings: "Search settings",
  ai_settings: "AI settings",
  workflow: "Workflows",
  network_agent: "Data-plane agents",
  spending: "Prices, credits and limits",
  payment_settings: "Payment settings",
  tool_report: "Reports on tools",
  plan: "Plans",
  organization: "Organization",
  sso: "Single sign-on",
} satisfies Record<Change["type"], string>;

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
