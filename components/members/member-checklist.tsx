"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { GroupFilter } from "@/components/pickers/picker-filters";
import { Button } from "@/components/ui/button";
import { Choice, ChoiceList } from "@/components/ui/choice";
import { FieldGroup } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { useDebounced } from "@/components/ui/use-debounced";

const limit = 100;

interface MemberChecklistProps {
  /** Ids. They stay chosen across searches. */
  chosen: string[];
  onChange: (chosen: string[]) => void;
  /** Why a member can't be chosen. */
  rejects?: (member: Member) => string | undefined;
  error?: string;
}

/** For choosing many members at once. */
export function MemberChecklist({ chosen, onChange, rejects, error }: MemberChecklistProps) {
  const t = useT();
  const [text, setText] = useState("");
  const [groupId, setGroupId] = useState("");
  const input = { query: useDebounced(text), group_id: groupId || undefined, limit };
  const list = useQuery(useTRPC().list_users.queryOptions(input, { placeholderData: keepPreviousData }));
  const choosable = list.data?.users.filter((member) => !rejects?.(member)).map(({ user_id }) => user_id) ?? [];
  const isBehind = list.isPlaceholderData || input.query !== text;

  return (
    <FieldGroup legend={t("People and agents")} error={error}>
      <div className="flex gap-2">
        <Input
          type="search"
          aria-label={t("Search by name or email")}
          placeholder={t("Search by name or email")}
          maxLength={200}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter") event.preventDefault();
          }}
        />
        <GroupFilter label={t("Group")} anyLabel={t("Any group")} value={groupId} onChange={setGroupId} />
      </div>
      <QueryView query={list}>
        {({ users, total }) => (
          <ChoiceList>
            {users.map((member) => (
              <Choice
                key={member.user_id}
                type="checkbox"
                label={member.name}
                hint={rejects?.(member) ?? (member.email === member.name ? undefined : (member.email ?? t("Agent")))}
                disabled={!choosable.includes(member.user_id)}
                checked={chosen.includes(member.user_id)}
                onChange={({ target }) =>
                  onChange(target.checked ? [...chosen, member.user_id] : chosen.filter((id) => id !== member.user_id))
                }
              />
            ))}
            {total === 0 && <p className="text-muted">{t("No matches.")}</p>}
            {total > users.length && (
              <p className="text-muted">
                {t("{count, number} more. Type to narrow them.", { count: total - users.length })}
              </p>
            )}
          </ChoiceList>
        )}
      </QueryView>
      <div className="flex flex-wrap items-center gap-1">
        <span role="status" className="grow text-muted tabular-nums">
          {t("{count, number} selected", { count: chosen.length })}
        </span>
        {chosen.length > 0 && (
          <Button variant="ghost" onClick={() => onChange([])}>
            {t("Clear selection")}
          </Button>
        )}
        <Button variant="ghost" pending={isBehind} onClick={() => onChange([...new Set([...chosen, ...choosable])])}>
          {t("Select the {count, number} listed", { count: choosable.length })}
        </Button>
      </div>
    </FieldGroup>
  );
}
