import type { Inputs } from "@/components/api/types";
import type { JsonObject } from "@/server/platform/json";
import type { Api } from "./clients";
import type { People } from "./seed-people";
import type { Upstreams } from "./upstreams";

type PolicyType = Inputs["set_tool_parameter_policy"]["policy_type"];

export async function seedRules(owner: Api, people: People, upstreams: Upstreams): Promise<void> {
  await seedAccess(owner, people);
  await seedParameterPolicies(owner, people);
  await seedConsent(owner, people, upstreams);
  await owner.add_sso_provider.mutate({
    name: "Sample Sign-on",
    issuer: upstreams.urlOf("sign-on"),
    client_id: "sample-client",
    client_secret: "sample-client-secret",
    allow_private_network: true,
  });
}

async function seedAccess(owner: Api, { groups }: People): Promise<void> {
  const support = { target_user_id: groups.support };
  await owner.set_user_service_permission.mutate({ ...support, service_name: "helpdesk", enabled: true });
  await owner.set_user_tool_permission.mutate({ ...support, tool_name: "helpdesk_delete_ticket", enabled: false });
  await owner.apply_access_preset.mutate({ ...support, service_name: "billing", preset: "reads_only" });
  const { policy_id } = await owner.create_action_policy.mutate({
    name: "Watch usage",
    statements: [{ effect: "allow", actions: ["analytics:Users", "members:Read"] }],
  });
  await owner.set_policy_attachment.mutate({ policy_id, subject_id: groups.finance, attached: true });
}

async function seedParameterPolicies(owner: Api, { members, groups }: People): Promise<void> {
  const policies: [string, string, string, PolicyType, JsonObject][] = [
    [groups.support, "mail_send", "to", "domain_allowlist", { values: ["example.com"] }],
    [groups.support, "helpdesk_reply", "message", "forced_append", { value: "\n\nSample Company Support" }],
    [groups.finance, "billing_refund", "amount", "range", { min: 1, max: 1000 }],
    [members.release.user_id, "deploys_deploy", "version", "pattern", { value: String.raw`^\d+\.\d+\.\d+$` }],
  ];
  for (const [target_user_id, tool_name, field_name, policy_type, policy_value] of policies) {
    await owner.set_tool_parameter_policy.mutate({ target_user_id, tool_name, field_name, policy_type, policy_value });
  }
}

async function seedConsent(owner: Api, { members }: People, upstreams: Upstreams): Promise<void> {
  const waiting = { demand: "approval", allow_self_approval: true, expires_after_minutes: 7 * 24 * 60 } as const;
  await owner.create_consent_rule.mutate({
    ...waiting,
    name: "Refunds over 100",
    tool_name: "billing_refund",
    conditions: [{ field: "amount", operator: "greater_than", value: 100 }],
  });
  await owner.create_consent_rule.mutate({
    ...waiting,
    name: "Production deploys",
    tool_name: "deploys_deploy",
    subject_id: members.release.user_id,
    conditions: [{ field: "environment", operator: "equals", value: "production" }],
  });
  await owner.create_webhook.mutate({
    name: "Sample chat channel",
    url: upstreams.urlOf("webhook"),
    allow_private_network: true,
  });
}

/** Fills the list of past approvals, and leaves the others waiting. */
export async function rejectOneApproval(approver: Api): Promise<void> {
  const { approvals } = await approver.list_approvals.query({});
  const approval_id = approvals.find(({ tool_name }) => tool_name === "billing_refund")?.approval_id ?? "";
  await approver.decide_approval.mutate({ approval_id, decision: "reject", note: "Refund only the second charge." });
}
