"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { History } from "lucide-react";
import { useQueryStates } from "nuqs";
import { EmptyList } from "@/components/api/list-empty";
import { pageSize } from "@/components/api/paging";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Change } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import type { Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Pager } from "@/components/ui/pager";
import { PeekTable } from "@/components/ui/peek-table";
import { Prose } from "@/components/ui/prose";
import { RelativeTime } from "@/components/ui/time";
import { changeListInput, changeParams, changeTypeLabels } from "./change-params";
import { ChangePeek } from "./change-peek";
import { describeAuthor, describeChange } from "./describe-change";

const columns = (t: Translate): Column<Change>[] => [
  {
    header: t("Change|entry"),
    cell: (change) => (
      <span className="block py-2 wrap-anywhere whitespace-normal">
        <Prose text={describeChange(t, change)} />
        <span className="block text-xs text-muted @md:hidden">{describeAuthor(t, change)}</span>
      </span>
    ),
  },
  { header: t("By"), width: "w-40", show: "medium", muted: true, cell: (change) => describeAuthor(t, change) },
  {
    header: t("When"),
    width: "w-24",
    align: "right",
    muted: true,
    cell: (change) => <RelativeTime at={change.timestamp} />,
  },
];

/** The changes that the address asks for, or only those among them that concern `subjectId`. */
export function ChangeTable({ subjectId }: { subjectId?: string }) {
  const t = useT();
  const [params, setParams] = useQueryStates(changeParams);
  const list = useQuery(
    useTRPC().list_changes.queryOptions(changeListInput(params, subjectId), { placeholderData: keepPreviousData }),
  );
  const noChanges = (
    <EmptyState icon={History} title={t("No changes yet")}>
      {t("Each change and sign-in is listed here, with who made it.")}
    </EmptyState>
  );
  return (
    <QueryView query={list}>
      {({ changes, total, revision }) => (
        <PeekTable
          label={t("Changes")}
          rows={changes}
          rowId={(change) => change.change_id}
          columns={columns(t)}
          empty={
            <EmptyList total={total}>
              {subjectId ? noChanges : <NoMatches onClear={() => void setParams(null)} />}
            </EmptyList>
          }
          footer={
            <Pager
              page={params.page}
              pageSize={pageSize}
              total={total}
              onChange={(page) => void setParams({ page, revision: page === 1 ? null : revision })}
            />
          }
          peekLabel={t("Change details")}
          peek={(_id, change) =>
            change && { title: t(changeTypeLabels[change.type]), content: <ChangePeek change={change} /> }
          }
        />
      )}
    </QueryView>
  );
}
