"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { accountLabel } from "@/components/connections/connection-labels";
import { connectionsHref } from "@/components/connections/connection-params";
import { useT } from "@/components/i18n/use-t";
import { ButtonLink } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";

interface AccountPickerProps {
  tool: string;
  value: string;
  error?: string;
  onChange: (connectionId: string) => void;
}

/** Says which account a call will use, and asks when there are several. */
export function AccountPicker({ tool, value, error, onChange }: AccountPickerProps) {
  const t = useT();
  const trpc = useTRPC();
  const row = useQuery(trpc.describe_tool.queryOptions({ tool_name: tool })).data;
  // One that was chosen earlier may be gone, and must still show.
  const asks = row !== undefined && ((row.connection_count ?? 0) > 1 || value !== "");
  const list = useQuery(trpc.list_connectable_services.queryOptions(asks ? { service: row.service } : skipToken));

  if (row?.readiness === "needs_credential" && !value) {
    const action = (
      <ButtonLink href={connectionsHref(row.service)}>{t("Connect {name}", { name: row.service })}</ButtonLink>
    );
    return (
      <Notice tone="info" action={action}>
        {t("This tool needs an account that you can use.")}
      </Notice>
    );
  }
  if (!asks)
    return row?.connected_as && <p className="text-muted">{t("Runs as {account}.", { account: row.connected_as })}</p>;
  const usable = list.data?.services[0]?.connections.filter((one) => one.supports_account_selection) ?? [];
  return (
    <Field label={t("Account")} error={error}>
      <Select value={value} onChange={({ target }) => onChange(target.value)} className="max-w-md">
        <option value="">{t("Choose an account")}</option>
        {value && !usable.some(({ connection_id }) => connection_id === value) && (
          <option value={value}>{list.isPending ? "…" : t("An account that you can't use")}</option>
        )}
        {usable.map((connection) => (
          <option key={connection.connection_id} value={connection.connection_id}>
            {accountLabel(connection)}
          </option>
        ))}
      </Select>
    </Field>
  );
}
