"use client";

import { useQueryState } from "nuqs";
import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { PeekSection } from "@/components/ui/peek-panel";
import { OutcomeBadge } from "./outcome";

type RelatedCall = NonNullable<Outputs["get_tool_log"]["related_calls"]>[number];

const relationLabels = { retry_origin: msg("First try"), retry: msg("Retry|noun"), batch: msg("Same batch") };

export function RelatedCalls({ calls, timestamp }: { calls: RelatedCall[]; timestamp: string }) {
  const t = useT();
  const [, setOpenId] = useQueryState("peek", { history: "push" });
  if (calls.length === 0) return null;
  const describe = ({ relation, timestamp: at }: RelatedCall) =>
    relation !== "session"
      ? t(relationLabels[relation])
      : at < timestamp
        ? t("Earlier in session")
        : t("Later in session");
  return (
    <PeekSection title={t("Related calls")}>
      <ul aria-label={t("Related calls")} className="-mx-2">
        {calls.map((call) => (
          <li key={call.log_id}>
            <button
              type="button"
              className="flex h-8 w-full items-center gap-2 rounded-md px-2 text-left hover:bg-hover"
              onClick={() => void setOpenId(call.log_id)}
            >
              <code className="min-w-0 flex-1 truncate text-xs">{call.tool_name}</code>
              <span className="shrink-0 text-xs text-muted">{describe(call)}</span>
              <OutcomeBadge log={call} />
            </button>
          </li>
        ))}
      </ul>
    </PeekSection>
  );
}
