import { quoted, shorten } from "@/server/platform/text";
import { actionKinds, actions } from "../access/action-statements";
import { decideAction } from "../access/actions";
import type { Caller, Scope } from "../identity/caller";
import { defaultScopes } from "../identity/key-minting";
import { refusal } from "./refusal";

const scopeDescriptions = {
  "integrations:read": "Find tools, and see which accounts are connected",
  "tasks:create": "Run tools as you, and save your defaults and credentials",
  "skills:read": "Read skills and context",
  "skills:write": "Create, change and delete skills and context",
  admin: "Manage the organization as far as you may: services, people and permissions",
} satisfies Record<Exclude<Scope, "all">, string>;

type AppScope = keyof typeof scopeDescriptions;

export const appScopes = Object.keys(scopeDescriptions) as AppScope[];

/** As the consent page words it for this person. */
export function describeScope(scope: AppScope, { member }: Caller, isDevice: boolean): string {
  if (scope !== "admin") return scopeDescriptions[scope];
  // A device's token is a key, so unlike an access token it can make others.
  const keys = isDevice ? ", and keys that outlast it" : "";
  const instance = member.isOperator ? ". Also act as the operator, who can run programs on this server" : "";
  return scopeDescriptions.admin + keys + instance;
}

/** Clients add these out of habit. They ask for no access, and a refresh token is always given. */
export const idleScopes = new Set(["offline_access", "openid", "profile", "email"]);

/** With `all` spelled out. */
export const spellOut = (scopes: readonly string[]): Scope[] =>
  appScopes.filter((scope) => scopes.includes(scope) || scopes.includes("all"));

export const wordsOf = (parameter = ""): string[] => parameter.match(/[^\s,]+/g) ?? [];

export function parseScopes(parameter: string | undefined): Scope[] {
  const words = wordsOf(parameter).filter((word) => !idleScopes.has(word));
  const unknown = words.find((word) => spellOut([word]).length === 0);
  if (unknown === undefined) return words.length > 0 ? spellOut(words) : defaultScopes;
  throw refusal("invalid_scope", `There is no scope \`${shorten(unknown, 60)}\`. The scopes are ${quoted(appScopes)}.`);
}

/** Whether `admin` would let them do anything to the organization. */
export function canManage(caller: Caller): boolean {
  return (
    caller.member.isOperator ||
    actions.some((action) => actionKinds[action].role !== "member" && decideAction(caller, action).allowed)
  );
}

/** Few clients can be told which scopes to ask for, so one that asks for all the usual ones may be given `admin` too. */
export function grantableScopes(caller: Caller, asked: readonly Scope[]) {
  const mayHaveAdmin = asked.includes("admin") || defaultScopes.every((scope) => asked.includes(scope));
  return appScopes.filter((scope) => (scope === "admin" ? mayHaveAdmin && canManage(caller) : asked.includes(scope)));
}
