// Management actions and the statements that speak of them. It imports nothing, so an editor can preview with it.

interface ActionKind {
  /** The lowest role that starts with it. */
  role: "owner" | "admin" | "member";
  summary: string;
  /** Whoever is given one of these is given this too: nobody manages what they can't see. */
  comesWith?: string[];
}

export const actionKinds = {
  "analytics:Overview": { role: "member", summary: "See usage figures" },
  "analytics:Logs": { role: "member", summary: "Search the log of calls" },
  "analytics:Users": { role: "admin", summary: "See other members' usage and calls" },
  "analytics:ReadLogPayload": { role: "owner", summary: "Read calls' arguments and results" },
  "alerts:Read": { role: "admin", summary: "See the organization's alerts", comesWith: ["alerts:Manage"] },
  "alerts:Manage": { role: "admin", summary: "Dismiss alerts, and set when and where they are sent" },
  "skills:Manage": {
    role: "admin",
    summary: "Publish skills where that is limited, and unshare, hand over or delete others' shared skills",
  },
  "workflows:Manage": { role: "admin", summary: "Edit and delete others' shared workflows" },
  "ai:Manage": { role: "admin", summary: "Set the organization's model, and what may go into its prompts" },
  "spending:Read": {
    role: "admin",
    summary: "See every wallet, the ledger and what was spent",
    comesWith: ["spending:Manage"],
  },
  "spending:Manage": {
    role: "admin",
    summary: "Price tools, grant credits, raise spending limits and set up payments",
  },
  "reports:Manage": { role: "admin", summary: "See and resolve the reports on tools" },
  "context:Manage": { role: "admin", summary: "Edit the organization's context documents" },
  "search:Read": {
    role: "admin",
    summary: "See the text of searches that found nothing, and how search is set up",
    comesWith: ["search:Manage"],
  },
  "search:Manage": {
    role: "admin",
    summary: "Set the embeddings endpoint, control learning from use, and dismiss searches that found nothing",
  },
  "audit:Read": {
    role: "admin",
    summary: "Read the history of changes and sign-ins, and who had access on a past date",
  },
  "services:Read": {
    role: "admin",
    summary: "See every service and its settings",
    comesWith: ["services:Manage", "tool-permissions:ManageOthers"],
  },
  "services:Manage": { role: "admin", summary: "Add, change and delete services" },
  "connections:Read": { role: "admin", summary: "See who has connected what", comesWith: ["connections:Manage"] },
  "connections:Manage": {
    role: "admin",
    summary: "Manage shared connections, agents' connections and OAuth apps, and disconnect members' accounts",
  },
  "approvals:Decide": { role: "admin", summary: "Approve and reject calls whose rule names no approvers" },
  "pauses:Manage": {
    role: "admin",
    summary: "Pause and resume keys, agents, connections and the organization's writes",
  },
  "members:Read": {
    role: "admin",
    summary: "See people, agents and groups",
    comesWith: ["members:Manage", "agents:Manage", "groups:Manage", "policies:Manage", "tool-permissions:ManageOthers"],
  },
  "members:Manage": { role: "admin", summary: "Invite, suspend and remove people, and change their roles" },
  "agents:Manage": { role: "admin", summary: "Create, suspend and remove agents, and create their keys" },
  "groups:Manage": { role: "admin", summary: "Create and delete groups, and change who is in them" },
  "keys:ReadOthers": { role: "admin", summary: "See other members' keys", comesWith: ["keys:ManageOthers"] },
  "keys:ManageOthers": { role: "admin", summary: "Revoke other members' keys" },
  "tool-permissions:Read": {
    role: "admin",
    summary: "See who may use which tool, and under which parameter policies and consent rules",
    comesWith: ["tool-permissions:ManageOthers"],
  },
  "tool-permissions:ManageOthers": {
    role: "admin",
    summary: "Allow and deny tools, and set parameter policies and consent rules",
  },
  "policies:Read": { role: "admin", summary: "See management policies", comesWith: ["policies:Manage"] },
  "policies:Manage": { role: "admin", summary: "Write management policies and attach them" },
} as const satisfies Record<string, ActionKind>;

export type Action = keyof typeof actionKinds;
export const actions = Object.keys(actionKinds) as Action[];

export interface Statement {
  effect: "allow" | "deny";
  /** Names, in which `*` stands for any text. */
  actions: string[];
}

export interface ActionPolicy {
  id: string;
  name: string;
  statements: Statement[];
}

/** Ignores letter case. */
export function matchesAction(pattern: string, action: string): boolean {
  const [first = "", ...parts] = pattern.toLowerCase().split("*");
  const name = action.toLowerCase();
  const last = parts.pop();
  if (last === undefined) return name === first;
  let at = name.startsWith(first) ? first.length : Infinity;
  for (const part of parts) {
    const found = name.indexOf(part, at);
    at = found === -1 || at === Infinity ? Infinity : found + part.length;
  }
  return at <= name.length - last.length && name.endsWith(last);
}

export function denies(statements: Statement[], action: Action): boolean {
  return statements.some(
    ({ effect, actions: patterns }) => effect === "deny" && patterns.some((one) => matchesAction(one, action)),
  );
}

export function allows(statements: Statement[], action: Action): boolean {
  const { comesWith = [] } = actionKinds[action] as ActionKind;
  const patterns = statements.flatMap((statement) => (statement.effect === "allow" ? statement.actions : []));
  return patterns.some((pattern) => [action, ...comesWith].some((name) => matchesAction(pattern, name)));
}

/** Every organization starts with this one. It names its actions, so a later release adds none to it. */
export const auditorPolicy: Omit<ActionPolicy, "id"> = {
  name: "Auditor",
  statements: [
    {
      effect: "allow",
      actions: [
        ...["analytics:Overview", "analytics:Logs", "analytics:Users", "audit:Read", "services:Read"],
        ...["members:Read", "keys:ReadOthers", "tool-permissions:Read", "policies:Read"],
      ],
    },
  ],
};
