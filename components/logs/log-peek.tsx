"use client";

import { useQuery } from "@tanstack/react-query";
import { describeRule } from "@/components/access/verdict";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { LogRow } from "@/components/api/types";
import { MemberLink } from "@/components/members/member-link";
import { EffectBadge } from "@/components/services/service-labels";
import { useViewer } from "@/components/shell/viewer";
import { toolHref } from "@/components/tools/tool-params";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { formatDuration } from "@/components/ui/format";
import { PeekSection } from "@/components/ui/peek-panel";
import { TextLink } from "@/components/ui/text-link";
import { ExactTime } from "@/components/ui/time";
import { CurrentAccess } from "./current-access";
import { LogExplanation } from "./log-explanation";
import { logDetailInput } from "./log-params";
import { LogPayload } from "./log-payload";
import { OutcomeBadge } from "./outcome";

interface LogPeekProps {
  id: string;
  /** Shown at once, while the details load. */
  row: LogRow | undefined;
}

const channelLabels: Partial<Record<string, string>> = { mcp: "MCP", rest: "REST", dashboard: "Dashboard" };

function useLogDetails(id: string) {
  const trpc = useTRPC();
  const { me } = useViewer();
  return useQuery(trpc.get_tool_log.queryOptions(logDetailInput(me, id)));
}

export function LogPeekTitle({ id, row }: LogPeekProps) {
  const log = useLogDetails(id).data?.log ?? row;
  return log ? <code>{log.tool_name}</code> : "Call";
}

export function LogPeek({ id, row }: LogPeekProps) {
  const { may } = useViewer();
  const { data: details, error, refetch } = useLogDetails(id);
  const upstreamMs = details?.timings.upstream_ms ?? null;
  return (
    // The row comes first, since the live list sees a running call finish.
    <QueryView query={{ data: row ?? details?.log, error, refetch }}>
      {(log) => (
        <>
          {log.status !== "success" && <LogExplanation log={log} />}
          <Facts>
            <Fact label="Outcome">
              <OutcomeBadge log={log} />
            </Fact>
            <Fact label="Error">{log.error_code && <code className="text-xs">{log.error_code}</code>}</Fact>
            <Fact label="Access rule">{log.rule && describeRule(log.rule)}</Fact>
            <Fact label="Approved by">
              {log.approver_id && <MemberLink id={log.approver_id} name={log.approver_name ?? log.approver_id} />}
            </Fact>
            <Fact label="Tool">
              {log.rule && (!log.refused || may("services:Read")) && (
                <TextLink href={toolHref(log.tool_name)}>Open its page</TextLink>
              )}
            </Fact>
            <Fact label="Service">{log.service}</Fact>
            <Fact label="Effect">{log.effect && <EffectBadge effect={log.effect} />}</Fact>
            <Fact label="Started">
              <ExactTime at={log.timestamp} />
            </Fact>
            <Fact label="Duration">
              {log.duration_ms !== null &&
                formatDuration(log.duration_ms) +
                  (upstreamMs === null ? "" : `, of which ${formatDuration(upstreamMs)} upstream`)}
            </Fact>
            <Fact label="ID">
              <CopyableId id={log.log_id} label="call ID" />
            </Fact>
          </Facts>
          <PeekSection title="Caller">
            <Facts>
              <Fact label="Member">
                {log.user_name ? <MemberLink id={log.user_id} name={log.user_name} /> : log.user_id}
              </Fact>
              <Fact label="Key">{log.key_name ?? log.key_id}</Fact>
              <Fact label="Client">{log.client}</Fact>
              <Fact label="Interface">{channelLabels[log.channel] ?? log.channel}</Fact>
              <Fact label="Address">{log.source_address}</Fact>
              <Fact label="Session">{log.session_id}</Fact>
            </Facts>
          </PeekSection>
          {may("tool-permissions:ManageOthers") && <CurrentAccess log={log} />}
          <LogPayload log={log} />
        </>
      )}
    </QueryView>
  );
}
