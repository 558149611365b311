import type { Change } from "@/components/api/types";
import { capitalized } from "@/components/ui/format";
import { stringifyJson } from "@/server/platform/json";

export function describeValue(value: unknown): string {
  if (value === null || value === undefined) return "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(describeValue).join(", ") || "none";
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

const authorsWithoutName: Partial<Record<Change["type"], string>> = {
  sign_in: "Unknown",
  tool: "Refresh",
  service: "Toolgate",
  plan: "The operator",
};

export function describeAuthor({ author_name, type }: Change): string {
  return author_name ?? authorsWithoutName[type] ?? "Identity provider";
}

/** What happened, as a sentence without its author. Names of tools and services are between backticks. */
export function describeChange(change: Change): string {
  const { before, after } = change;
  const state = after ?? before ?? {};
  const field = (name: string) => describeValue(state[name]);
  const subject = change.subject_name ?? "a deleted group";
  const lifecycle = (thing: string, created = "Created") => {
    if (!before || !after) return `${after ? created : "Deleted"} ${thing}`;
    return `Changed ${thing}: ${
      changedFields(change)
        .filter((name) => name !== "version")
        .map(describeField)
        .join(", ") || "no difference"
    }`;
  };

  switch (change.type) {
    case "sign_in":
      if (state.outcome !== "success") return `Failed sign-in as ${subject}: ${describeField(field("outcome"))}`;
      return `Signed in with ${state.method === "sso" ? "single sign-on" : "a password"}`;
    case "password":
      return change.operation === "reset_password" ? "Reset their password through a link" : "Changed their password";
    case "member":
      return describeMemberChange(change, subject) ?? lifecycle(subject, "Added");
    case "invitation":
      return `${after ? "Made an" : "Withdrew the"} invitation link for ${subject}`;
    case "group":
      return lifecycle(`the group ${field("name")}`);
    case "group_member":
      return after ? `Added ${subject} to ${field("group")}` : `Took ${subject} out of ${field("group")}`;
    case "access_rule": {
      const target = state.tool ? `\`${field("tool")}\`` : `the service \`${field("service")}\``;
      return `${state.enabled === null ? "Removed the rule on" : state.enabled ? "Allowed" : "Denied"} ${target} for ${subject}`;
    }
    case "parameter_policy":
      return `${after ? "Set" : "Removed"} the ${describeField(field("policy_type"))} on \`${field("field_name")}\` of \`${field("tool_name")}\` for ${subject}`;
    case "action_policy":
      return lifecycle(`the management policy ${field("name")}`);
    case "policy_attachment":
      return `${after ? "Attached" : "Detached"} ${field("policy")} ${after ? "to" : "from"} ${subject}${state.use === "cap" ? " as a limit" : ""}`;
    case "key":
      if ("client_id" in state) {
        const app = `the app ${field("name")} of ${subject}`;
        if (state.status !== "revoked") return lifecycle(app, "Connected");
        return `Disconnected ${app}${change.operation === "token_reuse" ? ", since a spent token was used again" : ""}`;
      }
      return state.status === "revoked"
        ? `Revoked the key ${field("name")} of ${subject}`
        : lifecycle(`the key ${field("name")} of ${subject}`);
    case "service":
      return lifecycle(`the service \`${field("name")}\``, "Added");
    case "tool":
      if (state.dismissed) return `Dismissed changes to \`${field("service")}\`: ${field("dismissed")}`;
      if ("missing" in state)
        return `\`${field("name")}\` ${state.missing ? "vanished from" : "came back to"} its upstream`;
      return lifecycle(`the tool \`${field("name")}\``, "Added");
    case "connection":
      return lifecycle(`the connection ${field("name")} to \`${field("service")}\``, "Added");
    case "oauth_app":
      return lifecycle(`the OAuth app of \`${field("service")}\``, "Set up");
    case "consent_rule":
      return lifecycle(`the consent rule ${field("name")} for ${subject}`);
    case "approval":
      return `The call of \`${field("tool_name")}\` by ${subject} was ${field("decision")}`;
    case "webhook":
      return lifecycle(`the webhook ${field("name")}`, "Added");
    case "pause": {
      const thing = state.paused === "writes" ? "all writes" : `the ${field("paused")} ${field("name")}`;
      return after ? `Paused ${thing}${after.reason ? `: ${field("reason")}` : ""}` : `Resumed ${thing}`;
    }
    case "parameter_defaults":
      return `${after ? "Saved" : "Removed"} defaults on \`${field(state.tool_name ? "tool_name" : "service")}\` for ${subject}`;
    case "skill": {
      const skill = state.name ? `the skill ${field("name")}` : "a private skill";
      if (!before || !after) return lifecycle(skill);
      return before.owner_id === after.owner_id
        ? `Changed who has ${skill}: ${field("visibility")}`
        : `Handed ${skill} over to ${subject}`;
    }
    case "context_document":
      return `${before ? (after ? "Edited" : "Deleted") : "Created"} the context document ${field("name")}`;
    case "alert_settings":
      return lifecycle("the settings of alerts");
    case "search_settings":
      if (change.target_id === "embeddings") return lifecycle("the embeddings endpoint", "Set");
      if (change.target_id === "misses") return "Deleted a search that found nothing";
      return "lessons" in state
        ? "Had search forget what it learned from use"
        : `Turned learning from use ${state.enabled ? "on" : "off"}`;
    case "ai_settings":
      if (change.target_id === "model") return lifecycle("the AI model", "Set");
      return state.use_internal_tools ? "Let internal tools into AI prompts" : "Kept internal tools out of AI prompts";
    case "workflow":
      return lifecycle(`the workflow ${field("name")}`);
    case "network_agent":
      return lifecycle(`the data-plane agent ${field("name")}`, "Enrolled");
    case "spending":
      return lifecycle(field("name"), "Set");
    case "payment_settings":
      return lifecycle(field("name"), change.operation === "sign_withdrawal" ? "Signed" : "Set up");
    case "tool_report":
      return `Marked the reports on \`${field("tool_name")}\` as ${field("status")}`;
    case "plan":
      return change.target_id
        ? `Edited the plan ${capitalized(field("plan"))}`
        : `Changed the organization's plan to ${capitalized(field("plan"))}`;
    case "organization":
      return lifecycle("the organization");
    case "sso":
      return `Single sign-on: ${describeField(change.operation.replace("_sso_", "_"))}`;
  }
}

function describeMemberChange(change: Change, name: string): string | undefined {
  const { before, after } = change;
  if (!after) return undefined;
  if (!before)
    return after.kind === "agent"
      ? `Created the agent ${name}`
      : `${after.joined ? "Added" : "Invited"} ${name} as ${describeValue(after.role)}`;
  const changed = changedFields(change);
  if (changed.includes("status"))
    return `${after.status === "removed" ? "Removed" : after.status === "suspended" ? "Suspended" : "Resumed"} ${name}`;
  if (changed.includes("joined")) return `${name} joined`;
  if (changed.includes("role"))
    return `Changed the role of ${name} from ${describeValue(before.role)} to ${describeValue(after.role)}`;
  if (changed.includes("sponsor_id")) return `Handed ${name} over to another sponsor`;
  return changed.includes("name") ? `Renamed ${describeValue(before.name)} to ${describeValue(after.name)}` : undefined;
}
