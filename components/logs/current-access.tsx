"use client";

import { useQuery } from "@tanstack/react-query";
import { OverrideControl } from "@/components/access/override-control";
import { describeRule, VerdictBadge } from "@/components/access/verdict";
import { useTRPC } from "@/components/api/trpc";
import type { LogRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useServiceChoices } from "@/components/services/use-service-choices";
import { PeekSection } from "@/components/ui/peek-panel";

/** Lets an admin allow or deny the logged tool for its caller, while both still exist. */
export function CurrentAccess({ log }: { log: LogRow }) {
  const t = useT();
  const trpc = useTRPC();
  const enabled = useServiceChoices().some(({ name }) => name === log.service) && log.user_name !== null;
  const input = { target_user_id: log.user_id, service: log.service, query: log.tool_name, limit: 500 };
  const row = useQuery(trpc.list_user_access.queryOptions(input, { enabled })).data?.access.find(
    ({ name }) => name === log.tool_name,
  );
  if (!row) return null;
  return (
    <PeekSection title={t("This tool for {name}, from now on", { name: log.user_name ?? "" })}>
      <div className="flex flex-wrap items-center gap-2">
        <VerdictBadge row={row} />
        <span className="grow text-muted">{describeRule(t, row.rule, row.group)}</span>
        <OverrideControl subject={{ type: "member", id: log.user_id, name: log.user_name ?? "" }} row={row} />
      </div>
    </PeekSection>
  );
}
