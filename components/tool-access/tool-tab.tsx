"use client";

import { ScanSearch } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useTRPCClient } from "@/components/api/trpc";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useToolSource } from "@/components/pickers/option-sources";
import { Picker } from "@/components/pickers/picker";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Toolbar } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { Segmented } from "@/components/ui/segmented";
import { TimeFilter } from "@/components/ui/time-filter";
import { ExportAccessButton } from "./export-button";
import { orAsTyped } from "./or-as-typed";
import { toolAccessParams, toolAccessQuestion } from "./tool-access-params";
import { ToolAccessTable } from "./tool-access-table";

const showOptions = (t: Translate) =>
  [
    { value: "allowed", label: t("Allowed") },
    { value: "denied", label: t("Denied") },
    { value: "all", label: t("Everyone") },
  ] as const;

export function ToolTab() {
  const t = useT();
  const { may } = useViewer();
  const client = useTRPCClient();
  const toolSource = useToolSource();
  const [params, setParams] = useQueryStates(toolAccessParams);
  const filter = (change: Partial<typeof params>) => void setParams({ ...change, page: null }, { history: "replace" });
  const source = params.at ? orAsTyped(toolSource, t("No tool has this name today.")) : toolSource;

  return (
    <>
      <Toolbar>
        <Picker label={t("Tool")} source={source} onPick={({ id }) => filter({ tool: id })}>
          {params.tool || t("Choose a tool")}
        </Picker>
        {may("audit:Read") && <TimeFilter label={t("As of")} value={params.at} onChange={(at) => filter({ at })} />}
        {params.at && (
          <Button variant="ghost" onClick={() => filter({ at: null })}>
            {t("Back to today")}
          </Button>
        )}
      </Toolbar>
      {params.tool ? (
        <>
          <Toolbar>
            <Segmented
              label={t("Show")}
              value={params.show}
              options={showOptions(t)}
              onChange={(show) => filter({ show })}
            />
            <SearchInput label={t("Search by name or email")} value={params.q} onChange={(q) => filter({ q })} />
            <ExportAccessButton read={() => client.export_tool_access.query(toolAccessQuestion(params))} />
          </Toolbar>
          {/* One tool's answer, or one moment's, must never stand in for another's while that loads. */}
          <ToolAccessTable key={`${params.tool} ${params.at?.getTime() ?? ""}`} />
        </>
      ) : (
        <div className="rounded-lg border">
          <EmptyState icon={ScanSearch} title={t("Choose a tool")}>
            {t("You will see each person and agent, with the rule that decides for them.")}
          </EmptyState>
        </div>
      )}
    </>
  );
}
