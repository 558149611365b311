"use client";

import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { ChangeTable } from "@/components/history/change-table";
import { SubjectActions } from "@/components/management/subject-actions";
import { useViewer } from "@/components/shell/viewer";
import { Tabs } from "@/components/ui/tabs";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { clearedTabParams } from "./access-params";
import { AccessTree } from "./access-tree";
import type { Subject } from "./subject";
import { resolveTabs, subjectTabParams, type SubjectTab } from "./subject-tab-params";

const labels = {
  general: "General",
  members: "Members",
  access: "Tool access",
  groups: "Groups",
  actions: "Management actions",
  keys: "Keys",
  history: "History",
} satisfies Record<SubjectTab, string>;

interface SubjectTabsProps {
  subject: Subject;
  tabs: readonly SubjectTab[];
  /** For the tabs that only this type of subject has. */
  ownContent: Partial<Record<SubjectTab, ReactNode>>;
}

/** The body of a member's, a group's or the organization's page. */
export function SubjectTabs({ subject, tabs, ownContent }: SubjectTabsProps) {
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
        tabs={visible.map((value) => ({ value, label: labels[value], content: content[value] }))}
      />
    </>
  );
}
