import { parseAsString, parseAsStringLiteral } from "nuqs/server";
import type { Action, Me } from "@/components/api/types";
import { changeParams } from "@/components/history/change-params";
import { accessParams } from "./access-params";

export const memberTabs = ["access", "groups", "actions", "keys", "history"] as const;
export const groupTabs = ["members", "access", "actions", "history"] as const;
export const organizationTabs = ["general", "access", "actions"] as const;

export type SubjectTab = (typeof memberTabs | typeof groupTabs | typeof organizationTabs)[number];

const requiredActions: Partial<Record<SubjectTab, Action>> = {
  access: "tool-permissions:Read",
  actions: "policies:Read",
  keys: "keys:ReadOthers",
  history: "audit:Read",
};

export function subjectTabParams(tabs: readonly SubjectTab[]) {
  return { ...accessParams, revision: changeParams.revision, tab: parseAsStringLiteral(tabs), peek: parseAsString };
}

/** The tabs that the viewer may see, and the one to show: the one asked for, or else the first. */
export function resolveTabs<Tab extends SubjectTab>(me: Me, tabs: readonly Tab[], asked: SubjectTab | null) {
  const visible = tabs.filter((tab) => {
    const action = requiredActions[tab];
    return !action || me.actions.includes(action);
  });
  return { visible, current: visible.find((tab) => tab === asked) ?? visible[0] };
}
