"use client";

import { useState, type ReactNode } from "react";
import type { Outputs } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { capitalized } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { Pager } from "@/components/ui/pager";
import { Prose } from "@/components/ui/prose";
import { Segmented } from "@/components/ui/segmented";
import { stringifyJson } from "@/server/platform/json";

type Plan = Outputs["plan_configuration"];
type Change = Plan["changes"][number];

const tones = { create: "success", change: "warning", delete: "danger" } as const;
const actions = Object.keys(tones) as Change["action"][];
const pageSize = 50;

const countOf = ({ changes }: Plan, action: string) => changes.filter((change) => change.action === action).length;

export const summaryOf = (t: Translate, plan: Plan) =>
  `${actions.map((action) => `${t.number(countOf(plan, action))} to ${action}`).join(", ")}.`;

function Title({ type, name, subject }: Plan["kept"][number]) {
  return (
    <span className="min-w-0 wrap-anywhere">
      <span className="text-muted">{capitalized(type.replaceAll("_", " "))}</span>{" "}
      <span className="font-medium">{name}</span>
      {subject !== undefined && ` ${type === "group_member" ? "in" : "for"} ${subject}`}
    </span>
  );
}

const textOf = (value: unknown) =>
  value === undefined ? "(default)" : typeof value === "string" ? value : stringifyJson(value);

function ChangeRow({ action, before = {}, after = {}, ...item }: Change) {
  const keys = Object.keys({ ...before, ...after });
  return (
    <div className="flex items-start gap-3">
      <div className="w-14 shrink-0">
        <Badge tone={tones[action]}>{capitalized(action)}</Badge>
      </div>
      <div className="flex min-w-0 flex-col gap-0.5">
        <Title {...item} />
        {keys.map((key) => (
          <p key={key} className="font-mono text-xs wrap-anywhere">
            <span className="text-muted">{key}: </span>
            {action === "change" && key !== "secrets" && `${textOf(before[key])} → `}
            {textOf((action === "delete" ? before : after)[key])}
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
      .map((action) => ({ value: action, label: `${capitalized(action)} ${t.number(countOf(plan, action))}` })),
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
        <Disclosure summary={`${t.number(kept.length)} not in the file, and kept`}>
          <PagedList label={t("Kept")} items={kept} row={(item) => <Title {...item} />} />
        </Disclosure>
      )}
    </>
  );
}
