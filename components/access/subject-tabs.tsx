"use client";

import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { ChangeTable } from "@/components/history/change-table";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { SubjectActions } from "@/components/management/subject-actions";
import { useViewer } from "@/components/shell/viewer";
import { Tabs } from "@/components/ui/tabs";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { clearedTabParams } from "./access-params";
import { AccessTree } from "./access-tree";
import type { Subject } from "./subject";
import { resolveTabs, subjectTabParams, type SubjectTab } from "./subject-tab-params";

const labels = {
  general: msg("General"),
  members: msg("Members"),
  access: msg("Tool access"),
  groups: msg("Groups"),
  actions: msg("Management actions"),
  keys: msg("Keys"),
  history: msg("History"),
} satisfies Record<SubjectTab, Message>;

interface SubjectTabsProps {
  subject: Subject;
  tabs: readonly SubjectTab[];
  /** For the tabs that only this type of subject has. */
  ownContent: Partial<Record<SubjectTab, ReactNode>>;
}

/** The body of a member's, a group's or the organization's page. */
export function SubjectTabs({ subject, tabs, ownContent }: SubjectTabsProps) {
  const t = useT();
  const params = subjectTabParams(tabs);
  const [{ tab }, setParams] = useQueryStates(params);
  const { visible, current } = resolveTabs(useViewer().me, tabs, tab);
  const content = {
    access: <AccessTree subject={subject} />,
    actions: <SubjectActions subject={subject} />,
    history: <ChangeTable subjectId={subject.id} />,
    ...ownContent,
  };
  if (!current) return null;
  return (
    <>
      <UnreadableParams params={params} />
      <Tabs
        label={subject.name}
        value={current}
        onChange={(next) => void setParams({ ...clearedTabParams, revision: null, peek: null, tab: next })}
        tabs={visible.map((value) => ({ value, label: t(labels[value]), content: content[value] }))}
      />
    </>
  );
}
