import type { Change } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import type { Rule } from "@/components/policies/policy-types";
import { describePolicy } from "@/components/policies/policy-words";
import { capitalized } from "@/components/ui/capitalized";
import { stringifyJson } from "@/server/platform/json";
import { describeSpending } from "./describe-spending";
import { wordFor } from "./stored-words";

export function describeValue(t: Translate, value: unknown): string {
  if (value === null || value === undefined) return t("none");
  if (typeof value === "boolean") return value ? t("yes") : t("no");
  if (Array.isArray(value)) return value.map((item) => describeValue(t, item)).join(", ") || t("none");
  return typeof value === "string" ? value : stringifyJson(value);
}

export function describeField(field: string): string {
  return field.replaceAll("_", " ");
}

export function changedFields({ before, after }: Change): string[] {
  return Object.keys({ ...before, ...after }).filter(
    (field) => stringifyJson(before?.[field] ?? null) !== stringifyJson(after?.[field] ?? null),
  );
}

const authorsWithoutName: Partial<Record<Change["type"], Message>> = {
  sign_in: msg("Unknown"),
  tool: msg("Refresh|author"),
  service: msg("Toolgate"),
  plan: msg("The operator"),
};

export function describeAuthor(t: Translate, { author_name, type }: Change): string {
  return author_name ?? t(authorsWithoutName[type] ?? msg("Identity provider"));
}

const creations = {
  created: msg("Created {thing}"),
  added: msg("Added {thing}"),
  connected: msg("Connected {thing}"),
  set: msg("Set {thing}"),
  setUp: msg("Set up {thing}"),
  signed: msg("Signed {thing}"),
};

/** What happened, as a sentence without its author. Names of tools and services are between backticks. */
export function describeChange(t: Translate, change: Change): string {
  const { before, after } = change;
  const state = after ?? before ?? {};
  const field = (name: string) => describeValue(t, state[name]);
  const [name, service, tool] = [field("name"), field("service"), field("tool_name")];
  const subject = change.subject_name ?? t("a deleted group");
  /** A name with no noun before it, which a language may set apart. */
  const bare = (name: string) => t("{name}|bare", { name });
  const lifecycle = (thing: string, creation: keyof typeof creations = "created") => {
    if (!after) return t("Deleted {thing}", { thing });
    if (!before) return t(creations[creation], { thing });
    const fields = changedFields(change).filter((name) => name !== "version");
    return t("Changed {thing}: {fields}", {
      thing,
      fields: fields.map(describeField).join(", ") || t("no difference"),
    });
  };

  switch (change.type) {
    case "sign_in":
      if (state.outcome !== "success")
        return t("Failed sign-in as {subject}: {outcome}", { subject, outcome: wordFor(t, field("outcome")) });
      return state.method === "sso" ? t("Signed in with single sign-on") : t("Signed in with a password");
    case "password":
      return change.operation === "reset_password"
        ? t("Reset their password through a link")
        : t("Changed their password");
    case "member":
      return describeMemberChange(t, change, subject) ?? lifecycle(bare(subject), "added");
    case "invitation":
      return after
        ? t("Made an invitation link for {subject}", { subject })
        : t("Withdrew the invitation link for {subject}", { subject });
    case "group":
      return lifecycle(t("the group {name}", { name }));
    case "group_member": {
      const values = { subject, group: field("group") };
      return after ? t("Added {subject} to {group}", values) : t("Took {subject} out of {group}", values);
    }
    case "access_rule": {
      const target = state.tool
        ? t("`{name}`|tool", { name: field("tool") })
        : t("the service `{name}`", { name: service });
      if (state.enabled === null) return t("Removed the rule on {target} for {subject}", { target, subject });
      return state.enabled
        ? t("Allowed {target} for {subject}", { target, subject })
        : t("Denied {target} for {subject}", { target, subject });
    }
    case "parameter_policy": {
      const values = { policy: describePolicy(t, state as Rule), field: field("field_name"), tool, subject };
      return after
        ? t("Set a policy on `{field}` of `{tool}` for {subject}: {policy}", values)
        : t("Removed a policy on `{field}` of `{tool}` for {subject}: {policy}", values);
    }
    case "action_policy":
      return lifecycle(t("the management policy {name}", { name }));
    case "policy_attachment": {
      const values = { policy: field("policy"), subject };
      if (state.use === "cap")
        return after
          ? t("Attached {policy} to {subject} as a limit", values)
          : t("Detached {policy} from {subject} as a limit", values);
      return after ? t("Attached {policy} to {subject}", values) : t("Detached {policy} from {subject}", values);
    }
    case "key":
      if ("client_id" in state) {
        const thing = t("the app {name} of {subject}", { name, subject });
        if (state.status !== "revoked") return lifecycle(thing, "connected");
        return change.operation === "token_reuse"
          ? t("Disconnected {thing}, since a spent token was used again", { thing })
          : t("Disconnected {thing}", { thing });
      }
      return state.status === "revoked"
        ? t("Revoked the key {name} of {subject}", { name, subject })
        : lifecycle(t("the key {name} of {subject}", { name, subject }));
    case "service":
      return lifecycle(t("the service `{name}`", { name }), "added");
    case "tool":
      if (state.dismissed)
        return t("Dismissed changes to `{service}`: {tools}", { service, tools: field("dismissed") });
      if ("missing" in state)
        return state.missing
          ? t("`{name}` vanished from its upstream", { name })
          : t("`{name}` came back to its upstream", { name });
      return lifecycle(t("the tool `{name}`", { name }), "added");
    case "connection":
      return lifecycle(t("the connection {name} to `{service}`", { name, service }), "added");
    case "oauth_app":
      return lifecycle(t("the OAuth app of `{service}`", { service }), "setUp");
    case "consent_rule":
      return lifecycle(t("the consent rule {name} for {subject}", { name, subject }));
    case "approval":
      return t("The call of `{tool}` by {subject} was {decision}", {
        tool,
        subject,
        decision: wordFor(t, field("decision")),
      });
    case "webhook":
      return lifecycle(t("the webhook {name}", { name }), "added");
    case "pause": {
      const thing =
        state.paused === "writes"
          ? t("all writes")
          : t("the {type} {name}", { type: wordFor(t, field("paused")), name });
      if (!after) return t("Resumed {thing}", { thing });
      return after.reason
        ? t("Paused {thing}: {reason}", { thing, reason: field("reason") })
        : t("Paused {thing}", { thing });
    }
    case "parameter_defaults": {
      const values = { target: state.tool_name ? tool : service, subject };
      return after
        ? t("Saved defaults on `{target}` for {subject}", values)
        : t("Removed defaults on `{target}` for {subject}", values);
    }
    case "skill": {
      const skill = state.name ? t("the skill {name}", { name }) : t("a private skill");
      if (!before || !after) return lifecycle(skill);
      return before.owner_id === after.owner_id
        ? t("Changed who has {skill}: {visibility}", { skill, visibility: wordFor(t, field("visibility")) })
        : t("Handed {skill} over to {subject}", { skill, subject });
    }
    case "context_document":
      if (!before) return t("Created the context document {name}", { name });
      return after
        ? t("Edited the context document {name}", { name })
        : t("Deleted the context document {name}", { name });
    case "alert_settings":
      return lifecycle(t("the settings of alerts"));
    case "search_settings":
      if (change.target_id === "embeddings") return lifecycle(t("the embeddings endpoint"), "set");
      if (change.target_id === "misses") return t("Deleted a search that found nothing");
      if ("lessons" in state) return t("Had search forget what it learned from use");
      return state.enabled ? t("Turned learning from use on") : t("Turned learning from use off");
    case "ai_settings":
      if (change.target_id === "model") return lifecycle(t("the AI model"), "set");
      return state.use_internal_tools
        ? t("Let internal tools into AI prompts")
        : t("Kept internal tools out of AI prompts");
    case "workflow":
      return lifecycle(t("the workflow {name}", { name }));
    case "network_agent":
      return lifecycle(t("the data-plane agent {name}", { name }), "added");
    case "spending":
      return describeSpending(t, change) ?? lifecycle(bare(name), "set");
    case "payment_settings":
      return lifecycle(bare(name), change.operation === "sign_withdrawal" ? "signed" : "setUp");
    case "tool_report":
      return t("Marked the reports on `{tool}` as {status}", { tool, status: wordFor(t, field("status")) });
    case "plan": {
      const plan = capitalized(field("plan"));
      return change.target_id
        ? t("Edited the plan {plan}", { plan })
        : t("Changed the organization's plan to {plan}", { plan });
    }
    case "organization":
      return lifecycle(t("the organization"));
    case "sso":
      return t("Single sign-on: {operation}", { operation: wordFor(t, change.operation.replace("_sso_", "_")) });
  }
}

function describeMemberChange(t: Translate, change: Change, name: string): string | undefined {
  const { before, after } = change;
  if (!after) return undefined;
  const roleIn = (state: typeof after) => wordFor(t, describeValue(t, state.role));
  const role = roleIn(after);
  if (!before) {
    if (after.kind === "agent") return t("Created the agent {name}", { name });
    return after.joined ? t("Added {name} as {role}", { name, role }) : t("Invited {name} as {role}", { name, role });
  }

  const changed = changedFields(change);
  if (changed.includes("status")) {
    if (after.status === "removed") return t("Removed {name}", { name });
    return after.status === "suspended" ? t("Suspended {name}", { name }) : t("Resumed {name}|member", { name });
  }
  if (changed.includes("joined")) return t("{name} joined", { name });
  if (changed.includes("role"))
    return t("Changed the role of {name} from {former} to {role}", { name, former: roleIn(before), role });
  if (changed.includes("sponsor_id")) return t("Handed {name} over to another sponsor", { name });
  if (!changed.includes("name")) return undefined;
  return t("Renamed {former} to {name}", { former: describeValue(t, before.name), name: describeValue(t, after.name) });
}
