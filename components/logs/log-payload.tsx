"use client";

import { useQuery } from "@tanstack/react-query";
import { Eye } from "lucide-react";
import { useState } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { LogRow, Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { JsonBlock } from "@/components/ui/code-block";
import { PeekSection } from "@/components/ui/peek-panel";
import { logScope } from "./log-params";

export function useLogPayload(logId: string, enabled: boolean) {
  const { me } = useViewer();
  const input = { log_id: logId, scope: logScope(me), include_payload: true, show_urls: true } as const;
  return useQuery(useTRPC().get_tool_log.queryOptions(input, { enabled }));
}

/** Payloads hold people's data, so they are shown only when asked for. */
export function LogPayload({ log }: { log: LogRow }) {
  const t = useT();
  const { may } = useViewer();
  const [isAskedFor, setAskedFor] = useState(false);
  const details = useLogPayload(log.log_id, isAskedFor);
  const sizes = log.execution.result_metadata;
  return (
    <PeekSection title={t("Payload")}>
      {isAskedFor ? (
        <QueryView query={details}>
          {({ payload }) =>
            payload && (
              <>
                <PayloadPart
                  label={t("Request")}
                  name={t("request")}
                  part={payload.request}
                  bytes={sizes.input_bytes}
                />
                <PayloadPart
                  label={t("Response")}
                  name={t("response")}
                  part={payload.response}
                  bytes={sizes.output_bytes}
                />
              </>
            )
          }
        </QueryView>
      ) : (
        <Button
          icon={Eye}
          className="self-start"
          disabledReason={
            may("analytics:ReadLogPayload") ? undefined : t("Your role may not read payloads. Ask an owner.")
          }
          onClick={() => setAskedFor(true)}
        >
          {t("Show payload")}
        </Button>
      )}
    </PeekSection>
  );
}

const remarks = {
  available: undefined,
  redacted: undefined,
  size_limit: msg("Too large to show."),
  not_stored: msg("Not stored, or no longer kept."),
  unstructured_or_truncated: msg("Only a part is shown: the rest is too large."),
};

interface PayloadPartProps {
  label: string;
  /** The label as it reads inside a sentence. */
  name: string;
  part: NonNullable<Outputs["get_tool_log"]["payload"]>["request"];
  bytes: number | null;
}

function PayloadPart({ label, name, part, bytes }: PayloadPartProps) {
  const t = useT();
  const remark = remarks[part.state];
  return (
    <div className="flex flex-col gap-1.5">
      <p className="flex justify-between text-muted">
        {label}
        {bytes !== null && <span className="tabular-nums">{t.bytes(bytes)}</span>}
      </p>
      {part.value !== undefined && <JsonBlock value={part.value} label={name} />}
      {remark && <p>{t(remark)}</p>}
    </div>
  );
}
