"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { OctagonPause } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useViewer } from "@/components/shell/viewer";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Field } from "@/components/ui/field";
import { formatNumber } from "@/components/ui/format";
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

const typeLabels = { agent: "Agent", key: "Key", connection: "Connection", writes: "Writes" };

export function EmergencyStopView() {
  const { me, may } = useViewer();
  const [reason, setReason] = useState("");
  const id = me.organization.organization_id;
  const writes = usePause(id);
  return (
    <Page
      title="Emergency stop"
      description="A pause refuses new calls, cancels those in flight, and voids pending confirmations and approvals. Resuming needs no new keys."
    >
      <UnreadableParams params={stopParams} />
      <div className="max-w-lg">
        <Field label="Reason" optional hint="Each caller is told this for the pauses that you place here.">
          <Input maxLength={300} value={reason} onChange={(event) => setReason(event.target.value)} />
        </Field>
      </div>
      <SettingList>
        <SettingRow
          title="All writes"
          description={
            writes ? (
              <PauseStory pause={writes.pause} />
            ) : (
              "Stops every tool that changes something, for everyone. Reads and this dashboard go on working."
            )
          }
        >
          <PauseButton
            type="writes"
            id={id}
            reason={reason}
            disabledReason={may("pauses:Manage") ? undefined : "This takes the action pauses:Manage."}
          />
        </SettingRow>
      </SettingList>
      <TargetFinder reason={reason} />
      <PausedNow />
    </Page>
  );
}

const nameColumn: Column<PauseTarget> = {
  header: "Name",
  cell: ({ name, detail }) => (
    <>
      <span className="font-medium">{name}</span> <span className="text-xs text-muted">{detail}</span>
    </>
  ),
};

const holderOf = ({ type, holder_name }: PauseTarget) => (type === "agent" ? null : (holder_name ?? "Shared"));

function buttonColumn(reason?: string): Column<PauseTarget> {
  return {
    header: "Action",
    width: "w-32",
    align: "right",
    cell: ({ type, target_id, name, pause, may_change }) => (
      <PauseButton
        type={type}
        id={target_id}
        name={name}
        reason={reason}
        disabledReason={may_change || pause ? undefined : "Only an owner can act on an owner."}
      />
    ),
  };
}

function TargetFinder({ reason }: { reason: string }) {
  const [params, setParams] = useQueryStates(stopParams);
  const { type, q } = params;
  const input = targetListInput({ ...params, q: useDebounced(q) });
  const list = useQuery(useTRPC().list_pause_targets.queryOptions(input, { placeholderData: keepPreviousData }));
  const label = `${typeLabels[type]}s`;
  const columns: Column<PauseTarget>[] = [
    nameColumn,
    ...(type === "agent" ? [] : [{ header: "Belongs to", show: "medium", muted: true, cell: holderOf } as const]),
    {
      header: "Status",
      width: "w-28",
      show: "medium",
      muted: true,
      cell: ({ target_id }) => <PausedOr id={target_id}>Not paused</PausedOr>,
    },
    buttonColumn(reason),
  ];
  const none = (
    <EmptyState icon={OctagonPause} title={`No ${type}s`}>
      There is none that you could pause.
    </EmptyState>
  );
  return (
    <Section title="One agent, key or connection">
      <Toolbar>
        <Segmented
          label="What to pause"
          value={type}
          options={targetTypes.map((value) => ({ value, label: `${typeLabels[value]}s` }))}
          onChange={(next) => void setParams({ type: next, page: null })}
        />
        <SearchInput label={`Search ${type}s`} value={q} onChange={(next) => void setParams({ q: next, page: null })} />
      </Toolbar>
      <QueryView query={list}>
        {({ targets, total }) => (
          <DataTable
            label={label}
            rows={targets}
            rowId={(target) => target.target_id}
            columns={columns}
            empty={q || total > 0 ? <NoMatches onClear={() => void setParams({ q: null, page: null })} /> : none}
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

const pausedColumns: Column<PauseTarget>[] = [
  nameColumn,
  { header: "Kind", width: "w-28", show: "medium", muted: true, cell: ({ type }) => typeLabels[type] },
  { header: "Belongs to", width: "w-36", show: "wide", muted: true, cell: holderOf },
  {
    header: "Why",
    muted: true,
    cell: ({ pause }) => (
      <p className="py-2 wrap-anywhere whitespace-normal">
        <PauseStory pause={pause} />
      </p>
    ),
  },
  buttonColumn(),
];

/** Below the buttons, so that a row which appears here moves none of them from under the pointer. */
function PausedNow() {
  return (
    <Section title="Paused now">
      <QueryView query={usePauses()}>
        {({ pauses, total, has_more }) => (
          <DataTable
            label="Paused now"
            rows={pauses.filter(({ type }) => type !== "writes")}
            rowId={(target) => target.target_id}
            columns={pausedColumns}
            empty={<p className="p-4 text-muted">No agent, key or connection is paused.</p>}
            footer={
              has_more && (
                <TableFooter
                  summary={`The newest ${pauses.length} of ${formatNumber(total)}. Search above for others.`}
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
