"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { OctagonPause } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { EmptyList } from "@/components/api/list-empty";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Page, Section, Toolbar } from "@/components/ui/page";
import { Pager, TableFooter } from "@/components/ui/pager";
import { SearchInput } from "@/components/ui/search-input";
import { Segmented } from "@/components/ui/segmented";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useDebounced } from "@/components/ui/use-debounced";
import { PauseButton } from "./pause-button";
import { PausedOr, PauseStory } from "./pause-labels";
import { stopParams, targetListInput, targetsInPage, targetTypes } from "./pause-params";
import { usePause, usePauses, type PauseTarget } from "./use-pause";

const typeLabels = { agent: msg("Agent"), key: msg("Key"), connection: msg("Connection"), writes: msg("Writes") };

const targetWords = {
  agent: { plural: msg("Agents"), none: msg("No agents"), search: msg("Search agents") },
  key: { plural: msg("Keys"), none: msg("No keys"), search: msg("Search keys") },
  connection: { plural: msg("Connections"), none: msg("No connections"), search: msg("Search connections") },
};

export function EmergencyStopView() {
  const t = useT();
  const { me, may } = useViewer();
  const [reason, setReason] = useState("");
  const id = me.organization.organization_id;
  const writes = usePause(id);
  return (
    <Page
      title={t("Emergency stop")}
      description={t(
        "A pause refuses new calls, cancels those in flight, and voids pending confirmations and approvals. Resuming needs no new keys.",
      )}
    >
      <UnreadableParams params={stopParams} />
      <div className="max-w-lg">
        <Field label={t("Reason")} optional hint={t("Each caller is told this for the pauses that you place here.")}>
          <Input maxLength={300} value={reason} onChange={(event) => setReason(event.target.value)} />
        </Field>
      </div>
      {(may("pauses:Manage") || writes) && (
        <SettingList>
          <SettingRow
            title={t("All writes")}
            description={
              writes ? (
                <PauseStory pause={writes.pause} />
              ) : (
                t("Stops every tool that changes something, for everyone. Reads and this dashboard go on working.")
              )
            }
          >
            <PauseButton
              type="writes"
              id={id}
              reason={reason}
              disabledReason={may("pauses:Manage") ? undefined : t("This takes the action pauses:Manage.")}
            />
          </SettingRow>
        </SettingList>
      )}
      <TargetFinder reason={reason} />
      <PausedNow />
    </Page>
  );
}

const nameColumn = (t: Translate): Column<PauseTarget> => ({
  header: t("Name"),
  cell: ({ name, detail }) => (
    <>
      <span className="font-medium">{name}</span> <span className="text-xs text-muted">{detail}</span>
    </>
  ),
});

const holderOf = (t: Translate, { type, holder_name }: PauseTarget) =>
  type === "agent" ? null : (holder_name ?? t("Shared"));

function buttonColumn(t: Translate, reason?: string): Column<PauseTarget> {
  return {
    header: t("Action"),
    width: "w-32",
    align: "right",
    cell: ({ type, target_id, name, pause, may_change }) => (
      <PauseButton
        type={type}
        id={target_id}
        name={name}
        reason={reason}
        disabledReason={may_change || pause ? undefined : t("Only an owner can act on an owner.")}
      />
    ),
  };
}

function TargetFinder({ reason }: { reason: string }) {
  const t = useT();
  const [params, setParams] = useQueryStates(stopParams);
  const { type, q } = params;
  const input = targetListInput({ ...params, q: useDebounced(q) });
  const list = useQuery(useTRPC().list_pause_targets.queryOptions(input, { placeholderData: keepPreviousData }));
  const words = targetWords[type];
  const columns: Column<PauseTarget>[] = [
    nameColumn(t),
    ...(type === "agent"
      ? []
      : [
          {
            header: t("Belongs to"),
            show: "medium",
            muted: true,
            cell: (target: PauseTarget) => holderOf(t, target),
          } as const,
        ]),
    {
      header: t("Status"),
      width: "w-28",
      show: "medium",
      muted: true,
      cell: ({ target_id }) => <PausedOr id={target_id}>{t("Not paused")}</PausedOr>,
    },
    buttonColumn(t, reason),
  ];
  const none = (
    <EmptyState icon={OctagonPause} title={t(words.none)}>
      {t("There is none that you could pause.")}
    </EmptyState>
  );
  return (
    <Section title={t("One agent, key or connection")}>
      <Toolbar>
        <Segmented
          label={t("What to pause")}
          value={type}
          options={targetTypes.map((value) => ({ value, label: t(targetWords[value].plural) }))}
          onChange={(next) => void setParams({ type: next, page: null })}
        />
        <SearchInput label={t(words.search)} value={q} onChange={(next) => void setParams({ q: next, page: null })} />
      </Toolbar>
      <QueryView query={list}>
        {({ targets, total }) => (
          <DataTable
            label={t(words.plural)}
            rows={targets}
            rowId={(target) => target.target_id}
            columns={columns}
            empty={
              <EmptyList total={total}>
                {q ? <NoMatches onClear={() => void setParams({ q: null, page: null })} /> : none}
              </EmptyList>
            }
            footer={
              <Pager
                page={params.page}
                pageSize={targetsInPage}
                total={total}
                onChange={(page) => void setParams({ page }, { scroll: false })}
              />
            }
          />
        )}
      </QueryView>
    </Section>
  );
}

const pausedColumns = (t: Translate): Column<PauseTarget>[] => [
  nameColumn(t),
  { header: t("Kind"), width: "w-28", show: "medium", muted: true, cell: ({ type }) => t(typeLabels[type]) },
  { header: t("Belongs to"), width: "w-36", show: "wide", muted: true, cell: (target) => holderOf(t, target) },
  {
    header: t("Why"),
    muted: true,
    cell: ({ pause }) => (
      <p className="py-2 wrap-anywhere whitespace-normal">
        <PauseStory pause={pause} />
      </p>
    ),
  },
  buttonColumn(t),
];

/** Below the buttons, so that a row which appears here moves none of them from under the pointer. */
function PausedNow() {
  const t = useT();
  return (
    <Section title={t("Paused now")}>
      <QueryView query={usePauses()}>
        {({ pauses, total, has_more }) => (
          <DataTable
            label={t("Paused now")}
            rows={pauses.filter(({ type }) => type !== "writes")}
            rowId={(target) => target.target_id}
            columns={pausedColumns(t)}
            empty={<p className="p-4 text-muted">{t("No agent, key or connection is paused.")}</p>}
            footer={
              has_more && (
                <TableFooter
                  summary={t("The newest {count} of {total}. Search above for others.", {
                    count: pauses.length,
                    total: t.number(total),
                  })}
                >
                  {null}
                </TableFooter>
              )
            }
          />
        )}
      </QueryView>
    </Section>
  );
}
