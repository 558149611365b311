"use client";

import { useState, type ReactNode } from "react";
import type { Outputs } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { Pager } from "@/components/ui/pager";
import { Prose } from "@/components/ui/prose";
import { Segmented } from "@/components/ui/segmented";
import { stringifyJson } from "@/server/platform/json";

type Plan = Outputs["plan_configuration"];
type Change = Plan["changes"][number];

const tones = { create: "success", change: "warning", delete: "danger" } as const;
const actionLabels = { create: msg("Create"), change: msg("Change|action"), delete: msg("Delete") };
const typeLabels = {
  organization: msg("Organization"),
  service: msg("Service"),
  credential: msg("Credential"),
  tool: msg("Tool"),
  tool_settings: msg("Tool settings"),
  management_policy: msg("Management policy"),
  group: msg("Group"),
  person: msg("Person"),
  agent: msg("Agent"),
  group_member: msg("Group member"),
  service_rule: msg("Service rule"),
  tool_rule: msg("Tool rule"),
  parameter_policy: msg("Parameter policy"),
  consent_rule: msg("Consent rule"),
  attachment: msg("Attachment"),
} satisfies Record<Change["type"], Message>;
const actions = Object.keys(tones) as Change["action"][];
const pageSize = 50;

const countOf = ({ changes }: Plan, action: string) => changes.filter((change) => change.action === action).length;

export const summaryOf = (t: Translate, plan: Plan) =>
  t("{created, number} to create, {changed, number} to change, {deleted, number} to delete.", {
    created: countOf(plan, "create"),
    changed: countOf(plan, "change"),
    deleted: countOf(plan, "delete"),
  });

function Title({ type, name, subject }: Plan["kept"][number]) {
  const t = useT();
  return (
    <span className="min-w-0 wrap-anywhere">
      <span className="text-muted">{t(typeLabels[type])}</span> <span className="font-medium">{name}</span>
      {subject !== undefined &&
        ` ${type === "group_member" ? t("in {group}", { group: subject }) : t("for {subject}", { subject })}`}
    </span>
  );
}

const textOf = (t: Translate, value: unknown) =>
  value === undefined ? t("(default)") : typeof value === "string" ? value : stringifyJson(value);

function ChangeRow({ action, before = {}, after = {}, ...item }: Change) {
  const t = useT();
  const keys = Object.keys({ ...before, ...after });
  return (
    <div className="flex items-start gap-3">
      <div className="w-14 shrink-0">
        <Badge tone={tones[action]}>{t(actionLabels[action])}</Badge>
      </div>
      <div className="flex min-w-0 flex-col gap-0.5">
        <Title {...item} />
        {keys.map((key) => (
          <p key={key} className="font-mono text-xs wrap-anywhere">
            <span className="text-muted">{key}: </span>
            {action === "change" && key !== "secrets" && `${textOf(t, before[key])} → `}
            {textOf(t, (action === "delete" ? before : after)[key])}
          </p>
        ))}
      </div>
    </div>
  );
}

function PagedList<Item>({ label, items, row }: { label: string; items: Item[]; row: (item: Item) => ReactNode }) {
  const [page, setPage] = useState(1);
  return (
    <div className="rounded-lg border">
      <ul aria-label={label} className="divide-y">
        {items.slice((page - 1) * pageSize, page * pageSize).map((item, index) => (
          <li key={index} className="px-3 py-2.5">
            {row(item)}
          </li>
        ))}
      </ul>
      <Pager page={page} pageSize={pageSize} total={items.length} onChange={setPage} />
    </div>
  );
}

export function Warnings({ warnings }: { warnings: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warning">
      <ul className="flex flex-col gap-1">
        {warnings.map((warning) => (
          <li key={warning}>
            <Prose text={warning} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}

export function PlanView({ plan }: { plan: Plan }) {
  const t = useT();
  const [shown, setShown] = useState("all");
  const { changes, kept } = plan;
  const options = [
    { value: "all", label: t("All {count}", { count: t.number(changes.length) }) },
    ...actions
      .filter((action) => countOf(plan, action) > 0)
      .map((action) => ({ value: action, label: `${t(actionLabels[action])} ${t.number(countOf(plan, action))}` })),
  ];
  return (
    <>
      <Warnings warnings={plan.warnings} />
      {options.length > 2 && (
        <div className="self-start">
          <Segmented label={t("Kind of change")} options={options} value={shown} onChange={setShown} />
        </div>
      )}
      {changes.length === 0 ? (
        <Notice tone="info">{t("No changes. All that the file says is so already.")}</Notice>
      ) : (
        <PagedList
          key={shown}
          label={t("Changes")}
          items={changes.filter(({ action }) => shown === "all" || action === shown)}
          row={(change) => <ChangeRow {...change} />}
        />
      )}
      {kept.length > 0 && (
        <Disclosure summary={t("{count, number} not in the file, and kept", { count: kept.length })}>
          <PagedList label={t("Kept")} items={kept} row={(item) => <Title {...item} />} />
        </Disclosure>
      )}
    </>
  );
}
