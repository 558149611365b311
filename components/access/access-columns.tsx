import { ChevronRight } from "lucide-react";
import type { AccessRow } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { editorHref } from "@/components/policies/policy-params";
import { EffectBadge, ToolName } from "@/components/services/service-labels";
import type { Column } from "@/components/ui/data-table";
import { TextLink } from "@/components/ui/text-link";
import { OverrideControl } from "./override-control";
import { PresetButton } from "./preset-button";
import type { Subject } from "./subject";
import { describeRule, SubjectVerdict } from "./verdict";

export function accessColumns(
  t: Translate,
  type: AccessRow["type"],
  subject: Subject,
  mayEdit: boolean,
): Column<AccessRow>[] {
  const columns: (Column<AccessRow> | false)[] = [
    {
      header: type === "tool" ? t("Tool") : t("Service"),
      cell: (row) => <Target row={row} subject={subject} mayEdit={mayEdit} />,
    },
    {
      header: t("Access"),
      width: type === "tool" ? "w-28" : "w-36",
      show: "wide",
      cell: (row) => <SubjectVerdict subject={subject} row={row} />,
    },
    {
      header: t("Decided by"),
      width: "w-56",
      show: "wide",
      muted: true,
      cell: (row) => <span className="whitespace-normal">{describeRule(t, row.rule, row.group)}</span>,
    },
    type === "tool" && {
      header: t("Policies"),
      width: "w-24",
      show: "wide",
      cell: (row) => <PolicyLink row={row} subject={subject} mayEdit={mayEdit} />,
    },
    type === "service" &&
      mayEdit &&
      subject.type !== "organization" && {
        header: t("Preset"),
        width: "w-36",
        show: "wide",
        cell: (row) => <PresetButton subject={subject} row={row} preset="reads_only" />,
      },
    mayEdit && {
      header: t("Override"),
      width: subject.type === "organization" ? "w-34" : "w-46",
      cell: (row) => <OverrideControl subject={subject} row={row} />,
    },
  ];
  return columns.filter((column) => column !== false);
}

interface CellProps {
  row: AccessRow;
  subject: Subject;
  mayEdit: boolean;
}

function PolicyLink({ row, subject, mayEdit }: CellProps) {
  const t = useT();
  const count = row.policy_count;
  if (count === undefined || (count === 0 && !mayEdit)) return null;
  return (
    <TextLink
      href={editorHref({ subject: subject.id, tool: row.name })}
      className={count === 0 ? "text-muted" : undefined}
    >
      {count === 0 ? t("Add policy") : t("{count, plural, one {# policy} other {# policies}}", { count })}
    </TextLink>
  );
}

function Target({ row, subject, mayEdit }: CellProps) {
  const t = useT();
  return (
    <span className="block py-2 @3xl:py-1">
      {row.effect ? (
        <span className="flex items-center gap-2" title={row.description}>
          <ToolName name={row.name} />
          <span className="hidden @lg:contents">
            <EffectBadge effect={row.effect} />
          </span>
        </span>
      ) : (
        <span className="flex flex-wrap items-center gap-x-2">
          <span className="font-medium wrap-anywhere whitespace-normal">{row.name}</span>
          <span className="flex items-center text-muted">
            {t("{count, plural, one {# tool} other {# tools}}", { count: row.tool_count ?? 0 })}
            <ChevronRight className="size-3.5" />
          </span>
        </span>
      )}
      {/* Stands in for the columns that a narrow table has no room for. */}
      <span className="mt-1 flex flex-wrap items-center gap-x-2 gap-y-1 text-xs whitespace-normal text-muted @3xl:hidden">
        <SubjectVerdict subject={subject} row={row} />
        {describeRule(t, row.rule, row.group)}
        <PolicyLink row={row} subject={subject} mayEdit={mayEdit} />
      </span>
    </span>
  );
}
