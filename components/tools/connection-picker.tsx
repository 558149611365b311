"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { connectionLabel } from "@/components/connections/connection-labels";
import { NeedsConnection } from "@/components/connections/needs-connection";
import { useT } from "@/components/i18n/use-t";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/input";

interface ConnectionPickerProps {
  tool: string;
  value: string;
  error?: string;
  onChange: (connectionId: string) => void;
}

/** Says which connection a call will use, and asks when there are several. */
export function ConnectionPicker({ tool, value, error, onChange }: ConnectionPickerProps) {
  const t = useT();
  const trpc = useTRPC();
  const row = useQuery(trpc.describe_tool.queryOptions({ tool_name: tool })).data;
  // One that was chosen earlier may be gone, and must still show.
  const asks = row !== undefined && ((row.connection_count ?? 0) > 1 || value !== "");
  const list = useQuery(trpc.list_connectable_services.queryOptions(asks ? { service: row.service } : skipToken));

  if (row?.readiness === "needs_credential" && !value) return <NeedsConnection service={row.service} />;
  if (!asks)
    return row?.connected_as && <p className="text-muted">{t("Runs as {account}.", { account: row.connected_as })}</p>;
  const usable = list.data?.services[0]?.connections.filter((one) => one.supports_account_selection) ?? [];
  return (
    <Field label={t("Connection")} error={error}>
      <Select value={value} onChange={({ target }) => onChange(target.value)} className="max-w-md">
        <option value="">{t("Choose a connection")}</option>
        {value && !usable.some(({ connection_id }) => connection_id === value) && (
          <option value={value}>{list.isPending ? "…" : t("A connection that you can't use")}</option>
        )}
        {usable.map((connection) => (
          <option key={connection.connection_id} value={connection.connection_id}>
            {connectionLabel(connection)}
          </option>
        ))}
      </Select>
    </Field>
  );
}
