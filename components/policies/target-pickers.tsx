"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Section } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { useDebounced } from "@/components/ui/use-debounced";
import { pickerInput } from "./policy-params";

interface Option {
  value: string;
  label: string;
  detail: string;
}

interface PickerProps {
  onPick: (value: string) => void;
}

export function SubjectPicker({ onPick }: PickerProps) {
  const t = useT();
  const trpc = useTRPC();
  const { me, may } = useViewer();
  const [text, setText] = useState("");
  const query = useDebounced(text).trim();
  const enabled = may("members:Read");
  const members = useQuery(
    trpc.list_users.queryOptions(pickerInput(query), { enabled, placeholderData: keepPreviousData }),
  );
  const groups = useQuery(
    trpc.list_groups.queryOptions(pickerInput(query), { enabled, placeholderData: keepPreviousData }),
  );
  const broad = [
    { value: me.organization.organization_id, label: t("Everyone"), detail: me.organization.name },
    ...(groups.data?.groups ?? []).map(({ group_id, name }) => ({ value: group_id, label: name, detail: t("Group") })),
  ].filter(({ label }) => label.toLowerCase().includes(query.toLowerCase()));

  return (
    <Section title={t("Who is it for?")}>
      <SearchInput label={t("Search members and groups")} value={text} onChange={setText} />
      <QueryView query={enabled ? members : { ...members, data: { users: [], total: 0 } }}>
        {({ users, total }: { users: NonNullable<typeof members.data>["users"]; total: number }) => (
          <Options
            options={[
              ...broad,
              ...users.map(({ user_id, name, email }) => ({
                value: user_id,
                label: name,
                detail: email ?? t("Agent"),
              })),
            ]}
            leftOut={total - users.length + (groups.data ? groups.data.total - groups.data.groups.length : 0)}
            onPick={onPick}
          />
        )}
      </QueryView>
    </Section>
  );
}

export function ToolPicker({ onPick }: PickerProps) {
  const t = useT();
  const trpc = useTRPC();
  const [text, setText] = useState("");
  const input = pickerInput(useDebounced(text).trim());
  const tools = useQuery(trpc.list_policy_tools.queryOptions(input, { placeholderData: keepPreviousData }));
  return (
    <Section title={t("On which tool?")}>
      <SearchInput label={t("Search tools")} value={text} onChange={setText} />
      <QueryView query={tools}>
        {(found) => (
          <Options
            options={found.tools.map(({ name, description }) => ({ value: name, label: name, detail: description }))}
            leftOut={found.total - found.tools.length}
            onPick={onPick}
          />
        )}
      </QueryView>
    </Section>
  );
}

function Options({ options, leftOut, onPick }: PickerProps & { options: Option[]; leftOut: number }) {
  const t = useT();
  return (
    <ul className="divide-y overflow-clip rounded-lg border">
      {options.map(({ value, label, detail }) => (
        <li key={value}>
          <button
            type="button"
            onClick={() => onPick(value)}
            className="flex h-10 w-full items-center gap-3 px-3 text-left hover:bg-subtle focus-visible:-outline-offset-2"
          >
            <span className="max-w-full shrink-0 truncate">{label}</span>
            <span className="truncate text-muted">{detail}</span>
          </button>
        </li>
      ))}
      {options.length === 0 && <li className="p-3 text-muted">{t("Nothing was found.")}</li>}
      {leftOut > 0 && (
        <li className="p-3 text-xs text-muted">
          {t("{leftOut} more. Search to find them.", { leftOut: t.number(leftOut) })}
        </li>
      )}
    </ul>
  );
}
