"use client";

import { useQuery } from "@tanstack/react-query";
import { CircleCheck, LoaderCircle } from "lucide-react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { livePollMs } from "@/components/logs/log-params";
import { RelativeTime } from "@/components/ui/time";
import { VisibleText } from "@/components/ui/visible-text";

type Call = NonNullable<Outputs["get_latest_call"]["call"]>;

/** Turns green when one of the viewer's clients calls. */
export function CallStatus() {
  const t = useT();
  const latest = useQuery(useTRPC().get_latest_call.queryOptions({}, { refetchInterval: livePollMs }));
  return (
    <QueryView query={latest}>
      {({ call }) => (
        <div
          role="status"
          aria-label={t("Connection")}
          className={`flex gap-2.5 rounded-lg p-3 ${call?.is_recent ? "bg-success-soft" : "border"}`}
        >
          {call?.is_recent ? (
            <CircleCheck className="mt-0.5 size-4 shrink-0 text-success" />
          ) : (
            <LoaderCircle className="mt-0.5 size-4 shrink-0 animate-spin text-muted" />
          )}
          <div className="min-w-0 wrap-anywhere">
            {call?.is_recent ? (
              <p className="font-medium text-success">{t("Connected")}</p>
            ) : (
              <p className="font-medium">{call ? t("Waiting for a call…") : t("Waiting for the first call…")}</p>
            )}
            <p>
              {call ? (
                <LatestCall call={call} />
              ) : (
                t("Once it is set up, ask your client to run Toolgate's health check.")
              )}
            </p>
          </div>
        </div>
      )}
    </QueryView>
  );
}

function LatestCall({ call: { key_name, client, started_at } }: { call: Call }) {
  const t = useT();
  const names = [key_name ?? t("A client"), client && client !== key_name && `(${client})`];
  return t.rich("{client} last called {time}.", {
    client: <VisibleText text={names.filter(Boolean).join(" ")} />,
    time: <RelativeTime at={started_at} />,
  });
}
