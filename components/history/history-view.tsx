"use client";

import { useQueryStates } from "nuqs";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { MemberFilter } from "@/components/pickers/picker-filters";
import { useViewer } from "@/components/shell/viewer";
import { FilterSelect } from "@/components/ui/filter-select";
import { Page, Toolbar } from "@/components/ui/page";
import { TimeFilter } from "@/components/ui/time-filter";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { changeParams, changeTypeLabels, changeTypes } from "./change-params";
import { ChangeTable } from "./change-table";

const typeOptions = (t: Translate) => [
  { value: "any" as const, label: t("Any change") },
  ...changeTypes.map((value) => ({ value, label: t(changeTypeLabels[value]) })),
];

export function HistoryView() {
  const t = useT();
  const { may } = useViewer();
  const [params, setParams] = useQueryStates(changeParams);
  const filter = (change: Partial<typeof params>) =>
    void setParams({ ...change, page: null, revision: null }, { history: "replace" });
  return (
    <Page title={t("Change history")} description={t("Every management change and sign-in, newest first.")}>
      <Toolbar>
        <FilterSelect
          label={t("Type")}
          value={params.type}
          options={typeOptions(t)}
          onChange={(type) => filter({ type })}
        />
        {may("members:Read") && (
          <>
            <MemberFilter
              label={t("By")}
              anyLabel={t("By anyone")}
              value={params.author}
              onChange={(author) => filter({ author })}
            />
            <MemberFilter
              label={t("About")}
              anyLabel={t("About anyone")}
              value={params.subject}
              onChange={(subject) => filter({ subject })}
            />
          </>
        )}
        <div className="flex flex-wrap gap-2 max-sm:w-full">
          <TimeFilter label={t("From|time")} value={params.from} onChange={(from) => filter({ from })} />
          <TimeFilter label={t("Until|time")} value={params.until} onChange={(until) => filter({ until })} />
        </div>
      </Toolbar>
      <UnreadableParams params={changeParams} />
      <ChangeTable />
    </Page>
  );
}
