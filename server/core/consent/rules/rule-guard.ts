import { setImmediate as yieldToCalls } from "node:timers/promises";
import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { decideAction } from "../../access/actions";
import type { Guarded } from "../../access/escalation-guard";
import { decideAccess, type GuardedService } from "../../access/tool-access";
import type { Catalog } from "../../catalog/catalog";
import { noRules, type Caller, type Subject } from "../../identity/caller";
import { loadCallers } from "../../identity/load-callers";
import { canApproveFor } from "../approvals/approvers";
import { rulesOf } from "./binding";
import { ruleOfRow, type ConsentRule } from "./consent-rule";
import { addRule } from "./stored-rules";
import { isAtLeastAsStrict } from "./strictness";

// Consent rules' part in the guard against escalation. `ceiling` is the non-owner whom the outcome is measured against.

const membersPerTurn = 200;
const findNothing = () => Promise.resolve(undefined);

/** A rule of the organization, or of a provider's group, may end by itself, so it can't stand in for another's. */
function isHeldTo({ organization, groups, member }: Caller, required: ConsentRule): boolean {
  const lasting = [member, ...groups.filter((group) => !group.followsProvider || member.kind === "agent")];
  return [...lasting, ...[organization, ...groups].filter(({ id }) => id === required.subjectId)].some(
    ({ consentRules }) => consentRules.some((rule) => isAtLeastAsStrict(rule, required)),
  );
}

type UseTest = (caller: Caller, rule: ConsentRule) => boolean;

/** Whether a member may call any tool that a rule covers, or could once the organization as a whole may. */
async function loadUseTest(rows: ScopedTransaction, catalog: Catalog): Promise<UseTest> {
  const found = await rows.service.findMany({ select: { id: true, name: true, defaultAccess: true } });
  const services = new Map(found.map((row) => [row.id, { ...row, enabled: true } as GuardedService]));
  return ({ organization, groups, member }, { serviceId, toolId }) => {
    const service = services.get(serviceId);
    const facts = {
      organization: { ...organization, ...noRules },
      groups,
      member: { ...member, status: "active" as const },
    };
    const ruledIds = toolId ? [toolId] : [member, ...groups].flatMap(({ accessRules }) => [...accessRules.keys()]);
    const tools = ruledIds.flatMap((id) => catalog.toolsById.get(id) ?? []);
    const targets = [...(toolId ? [] : [undefined]), ...tools.filter((tool) => tool.service.id === serviceId)];
    return service !== undefined && targets.some((tool) => decideAccess(facts, service, tool).allowed);
  };
}

const overlap = (a: ConsentRule, b: ConsentRule) =>
  a.serviceId === b.serviceId && (!a.toolId || !b.toolId || a.toolId === b.toolId);

/** Reads the members' rules as they are now. The function that it answers reads them again, and names a loosening. */
export async function watchConsentRules(
  { rows, catalog }: Guarded,
  members: Prisma.MemberWhereInput,
  ceiling: Caller,
): Promise<() => Promise<string | undefined>> {
  const allRules = (await rows.consentRule.findMany()).map(ruleOfRow);
  if (allRules.length === 0) return findNothing;
  const couldUse = await loadUseTest(rows, catalog);
  const binding = rulesOf(ceiling);
  // Joining a group of approvers is as good as an edit of the rule.
  const uneditable = decideAction(ceiling, "tool-permissions:ManageOthers").allowed ? binding : allRules;
  if (uneditable.length === 0 && allRules.every((rule) => couldUse(ceiling, rule))) return findNothing;
  const earlier = new Map((await loadCallers(rows, members)).map((caller) => [caller.member.id, caller]));

  return async () => {
    const mayUse = await loadUseTest(rows, catalog);
    const findLoosening = (after: Caller, before: Caller | undefined) => {
      const versions = new Map(rulesOf(after).map(({ id, version }) => [id, version]));
      const isLacking = (rule: ConsentRule) => versions.get(rule.id) !== rule.version && !isHeldTo(after, rule);
      const lost = before ? rulesOf(before).filter(isLacking) : [];
      const isFreedOf = (rule: ConsentRule) =>
        lost.some((one) => overlap(one, rule)) || (mayUse(after, rule) && !(before && couldUse(before, rule)));
      const escaped =
        binding.find((rule) => isLacking(rule) && isFreedOf(rule)) ?? lost.find((rule) => !couldUse(ceiling, rule));
      if (escaped) {
        const why = binding.includes(escaped) ? `binds ${ceiling.member.name}` : "guards what you can't use";
        return `That would free ${after.member.name} of the consent rule "${escaped.name}", which ${why}.`;
      }
      const joined = after.groups.filter(({ id }) => !before?.groups.some((group) => group.id === id));
      const entered =
        uneditable.find(({ terms }) => joined.some(({ id }) => terms.approver_ids.includes(id))) ??
        // A new admin is a default approver, and may be their inviter under another address.
        binding.find(
          (rule) => canApproveFor(after, ceiling, rule) && !(before && canApproveFor(before, ceiling, rule)),
        );
      return entered && `That would make ${after.member.name} an approver of the consent rule "${entered.name}".`;
    };

    // Named by id too, since the change may have taken them out of their group, or deleted it.
    const inReach = await rows.member.findMany({ where: members, select: { id: true } });
    const ids = new Set([...earlier.keys(), ...inReach.map(({ id }) => id)]);
    const now = await loadCallers(rows, ids.size > membersPerTurn ? {} : { id: { in: [...ids] } });
    for (const [index, after] of now.entries()) {
      const loosening = ids.has(after.member.id) && findLoosening(after, earlier.get(after.member.id));
      if (loosening) return loosening;
      if ((index + 1) % membersPerTurn === 0) await yieldToCalls();
    }
    return undefined;
  };
}

/** For handing out a way to act as `holder`. Names a rule of the author's that it would get them around. */
export async function findRuleLacking(
  { rows, author, catalog }: Omit<Guarded, "record">,
  holder: Caller,
): Promise<string | undefined> {
  const approvable = rulesOf(author).find((rule) => canApproveFor(holder, author, rule));
  if (approvable)
    return `${holder.member.name} is an approver of the consent rule "${approvable.name}", which binds you.`;
  const lacking = rulesOf(author).filter((rule) => !isHeldTo(holder, rule));
  if (lacking.length === 0) return undefined;
  const mayUse = await loadUseTest(rows, catalog);
  const rule = lacking.find((one) => mayUse(holder, one));
  return rule && `${holder.member.name} is free of the consent rule "${rule.name}", which binds you.`;
}

/** Copies the author's and their groups' rules to a member whom they create. Answers how many. */
export async function inheritConsentRules(guarded: Guarded, heir: Subject): Promise<number> {
  const { groups, member } = guarded.author;
  const held = [...heir.consentRules];
  for (const rule of [...groups, member].flatMap(({ consentRules }) => consentRules)) {
    if (!held.some((own) => isAtLeastAsStrict(own, rule)))
      held.push(await addRule(guarded, { ...rule, subjectId: heir.id, inherited: true }));
  }
  return held.length - heir.consentRules.length;
}
