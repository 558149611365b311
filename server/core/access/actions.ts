import { ToolgateError } from "@/server/platform/errors";
import { hasScope, roleRanks, subjectsOf, type Caller, type Member, type Scope } from "../identity/caller";
import { actionKinds, allows, denies, type Action, type ActionPolicy } from "./action-statements";

export const actionRules = ["explicit_deny", "organization_control", "boundary", "policy", "role_default"] as const;

export interface ActionVerdict {
  allowed: boolean;
  rule: (typeof actionRules)[number];
  /** The name of the policy that decides. */
  policy?: string;
}

/** A cap that only denies leaves everything else alone. */
function excludes({ statements }: ActionPolicy, action: Action): boolean {
  return (
    denies(statements, action) || (statements.some(({ effect }) => effect === "allow") && !allows(statements, action))
  );
}

/** The first rule that applies decides. */
export function decideAction(caller: Caller, action: Action): ActionVerdict {
  const { organization, member } = caller;
  // So that no policy can lock the organization out of undoing it.
  if (member.role === "owner" && action.startsWith("policies:")) return { allowed: true, rule: "role_default" };

  const grants = subjectsOf(caller).flatMap((subject) => subject.grants);
  const denial = grants.find(({ statements }) => denies(statements, action));
  if (denial) return { allowed: false, rule: "explicit_deny", policy: denial.name };
  const control = organization.caps.find((cap) => excludes(cap, action));
  if (control) return { allowed: false, rule: "organization_control", policy: control.name };
  const boundary = member.caps.find((cap) => excludes(cap, action));
  if (boundary) return { allowed: false, rule: "boundary", policy: boundary.name };

  if (roleRanks[member.role] >= roleRanks[actionKinds[action].role]) return { allowed: true, rule: "role_default" };
  const grant = grants.find(({ statements }) => allows(statements, action));
  return grant ? { allowed: true, rule: "policy", policy: grant.name } : { allowed: false, rule: "role_default" };
}

/** An action, or a standing that no policy can give. */
export type Authority = Action | "owner" | "operator";

export interface Requirement {
  scope: Scope | null;
  /** Of several, any one will do. */
  action: Authority | readonly Action[] | null;
}

/** Why the caller doesn't meet the requirement, if they don't. */
export function findRefusal(caller: Caller, { scope, action }: Requirement): ToolgateError | undefined {
  if (scope && !hasScope(caller.key, scope)) {
    return denied(`This key lacks the scope \`${scope}\`. Use a key that has it.`, {
      reason: "scope",
      required_scope: scope,
    });
  }
  if (action === null) return undefined;
  if (action === "operator") {
    return caller.member.isOperator
      ? undefined
      : denied("Only the operator of this instance can do that.", { reason: "operator_only" });
  }
  if (action === "owner") {
    return caller.member.role === "owner" ? undefined : denied("Only an owner can do that.", { reason: "owner_only" });
  }
  const choices = [action].flat();
  const verdicts = choices.map((choice) => decideAction(caller, choice));
  if (verdicts.some(({ allowed }) => allowed)) return undefined;
  const { rule, policy } = verdicts[0] as ActionVerdict;
  const why = policy ? `: the policy "${policy}" rules it out` : "";
  return denied(`You lack the action \`${choices.join("` or `")}\`${why}. Ask an owner.`, {
    reason: "user_policy",
    required_action: choices[0],
    rule,
  });
}

const denied = (message: string, details: Record<string, unknown>) =>
  new ToolgateError("PERMISSION_DENIED", message, details);

/** For what only some inputs need. An operation declares what it always needs. */
export function requireAction(caller: Caller, action: Authority): void {
  const refusal = findRefusal(caller, { scope: "admin", action });
  if (refusal) throw refusal;
}

export function requireManageable(manager: Member, target: Pick<Member, "role">): void {
  if (manager.role === "owner" || target.role !== "owner") return;
  throw actsOnOwner();
}

export function actsOnOwner(preface = ""): ToolgateError {
  return denied(`${preface}Only an owner can act on an owner.`, { reason: "target_is_owner" });
}

/** A sign-in has no limits, so a key that has any must not be able to hand one out. */
export function requireUnlimitedKey({ key }: Caller, purpose: string): void {
  if (
    !key ||
    (key.scopes.includes("all") &&
      !key.allowedServices &&
      !key.allowedTools &&
      !key.expiresAt &&
      !key.requireConfirmation)
  )
    return;
  throw denied(`A key with limits can't ${purpose}, since that would be wider than itself. Use the dashboard.`, {
    rule: "key",
  });
}
