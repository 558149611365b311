"use client";

import { useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { LogRow, Outputs } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { MemberLink } from "@/components/members/member-link";
import { EffectBadge } from "@/components/services/service-labels";
import { useViewer } from "@/components/shell/viewer";
import { toolHref } from "@/components/tools/tool-params";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { PeekSection } from "@/components/ui/peek-panel";
import { TextLink } from "@/components/ui/text-link";
import { ExactTime } from "@/components/ui/time";
import { runHref } from "@/components/workflows/workflow-params";
import { formatCents } from "@/server/core/wallet/money";
import { CurrentAccess } from "./current-access";
import { FilterLink } from "./filter-link";
import { faultLabels, labelOf } from "./labels";
import { LogExplanation } from "./log-explanation";
import { livePollMs, logDetailInput } from "./log-params";
import { LogPayload } from "./log-payload";
import { LogPayment } from "./log-payment";
import { LogRules } from "./log-rules";
import { LogTimings } from "./log-timings";
import { OutcomeBadge } from "./outcome";
import { RelatedCalls } from "./related-calls";

interface LogPeekProps {
  id: string;
  /** Shown at once, while the details load. */
  row: LogRow | undefined;
}

const channelLabels = (t: Translate): Partial<Record<string, string>> => ({
  mcp: "MCP",
  rest: "REST",
  dashboard: t("Dashboard"),
  schedule: t("Schedule"),
});

function useLogDetails(id: string) {
  const trpc = useTRPC();
  const { me } = useViewer();
  return useQuery(
    trpc.get_tool_log.queryOptions(logDetailInput(me, id), {
      // A write that is still running will end.
      refetchInterval: ({ state }) => !state.error && state.data?.log.status === "unknown" && livePollMs,
    }),
  );
}

export function LogPeekTitle({ id, row }: LogPeekProps) {
  const t = useT();
  const log = useLogDetails(id).data?.log ?? row;
  return log ? <code>{log.tool_name}</code> : t("Call|noun");
}

export function LogPeek({ id, row }: LogPeekProps) {
  const { may } = useViewer();
  const { data: details, error, refetch } = useLogDetails(id);
  return (
    <QueryView query={{ data: details?.log ?? row, error, refetch }}>
      {(log) => (
        <>
          {log.status !== "success" && <LogExplanation log={log} />}
          <CallFacts log={log} timings={details?.timings} />
          {details?.payment && <LogPayment payment={details.payment} />}
          <LogRules log={log} rules={details?.rules_applied} />
          <CallerFacts log={log} account={details?.account} />
          <RelatedCalls calls={details?.related_calls ?? []} timestamp={log.timestamp} />
          {may("tool-permissions:ManageOthers") && <CurrentAccess log={log} />}
          <LogPayload log={log} />
        </>
      )}
    </QueryView>
  );
}

type Details = Outputs["get_tool_log"];

function CallFacts({ log, timings }: { log: LogRow; timings: Details["timings"] | undefined }) {
  const t = useT();
  const { may } = useViewer();
  return (
    <Facts>
      <Fact label={t("Outcome")}>
        <OutcomeBadge log={log} />
      </Fact>
      <Fact label={t("Error")}>
        {log.error_code && (
          <FilterLink filters={{ code: log.error_code }}>
            <code className="text-xs">{log.error_code}</code>
          </FilterLink>
        )}
      </Fact>
      <Fact label={t("Fault")}>{log.fault && labelOf(t, faultLabels, log.fault)}</Fact>
      <Fact label={t("Tool")}>
        {log.rule && (!log.refused || may("services:Read")) && (
          <TextLink href={toolHref(log.tool_name)}>{t("Open its page")}</TextLink>
        )}
      </Fact>
      <Fact label={t("Workflow")}>
        {log.workflow_execution_id && (
          <TextLink href={runHref(log.workflow_execution_id)}>{t("Open its run")}</TextLink>
        )}
      </Fact>
      <Fact label={t("Service")}>{log.service}</Fact>
      <Fact label={t("Effect")}>{log.effect && <EffectBadge effect={log.effect} />}</Fact>
      <Fact label={t("Started")}>
        <ExactTime at={log.timestamp} />
      </Fact>
      <Fact label={t("Duration")}>
        {log.duration_ms !== null && (timings ? <LogTimings timings={timings} /> : t.duration(log.duration_ms))}
      </Fact>
      <Fact label={t("Result")}>{describeResult(t, log.execution.result_metadata)}</Fact>
      <Fact label={t("Billable")}>{log.billable ? t("Yes") : t("No")}</Fact>
      <Fact label={t("Cost|money")}>{!!log.cost_cents && formatCents(log.cost_cents)}</Fact>
      <Fact label="ID">
        <CopyableId id={log.log_id} label={t("call ID")} />
      </Fact>
    </Facts>
  );
}

function describeResult(
  t: Translate,
  { output_bytes, output_type, item_count, truncated }: LogRow["execution"]["result_metadata"],
) {
  if (output_type === null || output_bytes === null) return null;
  const what =
    item_count === null
      ? t("JSON {type, select, object {object} string {string} number {number} boolean {boolean} other {{type}}}", {
          type: output_type,
        })
      : t("A list of {count, plural, one {# item} other {# items}}", { count: item_count });
  const values = { what, size: t.bytes(output_bytes) };
  return truncated ? t("{what}, {size}, cut for the caller", values) : t("{what}, {size}", values);
}

function CallerFacts({ log, account }: { log: LogRow; account: Details["account"] | undefined }) {
  const t = useT();
  const { key_id, session_id } = log;
  return (
    <PeekSection title={t("Caller")}>
      <Facts>
        <Fact label={t("Member")}>
          {log.user_name ? <MemberLink id={log.user_id} name={log.user_name} /> : log.user_id}
        </Fact>
        <Fact label={t("Key")}>
          {key_id && <FilterLink filters={{ key: key_id }}>{log.key_name ?? key_id}</FilterLink>}
        </Fact>
        <Fact label={t("Connection")}>
          {account && (
            <FilterLink filters={{ connection: account.connection_id }}>{describeAccount(t, account)}</FilterLink>
          )}
        </Fact>
        <Fact label={t("Client")}>{log.client}</Fact>
        <Fact label={t("Interface")}>{channelLabels(t)[log.channel] ?? log.channel}</Fact>
        <Fact label={t("Address")}>{log.source_address}</Fact>
        <Fact label={t("Session")}>
          {session_id && <FilterLink filters={{ session: session_id }}>{session_id}</FilterLink>}
        </Fact>
      </Facts>
    </PeekSection>
  );
}

function describeAccount(
  t: Translate,
  { connection_id, connected_as, name, ownership }: NonNullable<Details["account"]>,
): string {
  if (!ownership) return connection_id;
  const named = connected_as ?? name;
  if (ownership === "shared") return named ? t("{name} (shared)", { name: named }) : t("A shared connection");
  return named ? t("{name} (personal)", { name: named }) : t("A personal connection");
}
