"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { useState } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { useT } from "@/components/i18n/use-t";
import { useDebounced } from "@/components/ui/use-debounced";
import type { OptionSource, PickerOption } from "./option-sources";

export function OptionSearch({ source, onPick }: { source: OptionSource; onPick: (option: PickerOption) => void }) {
  const t = useT();
  const [text, setText] = useState("");
  const query = useDebounced(text.trim());
  const found = useQuery({
    queryKey: ["options", source.noun.english, source.filter, query],
    queryFn: () => source.find(query),
    placeholderData: keepPreviousData,
    // Which options can be picked depends on who opened the picker.
    gcTime: 0,
  });
  const { options = [], total = 0 } = found.data ?? {};
  const [pointedId, setPointedId] = useState<string>();
  const pickable = options.filter(({ disabledReason }) => !disabledReason);
  const selected = pickable.find(({ id }) => id === pointedId) ?? pickable[0];
  const isBehind = found.isPlaceholderData || query !== text.trim();

  function describeResults(): string | undefined {
    if (found.isPending) return t("Searching…");
    if (total === 0) return query ? t("No matches.") : t("Nothing to show. Type to search.");
    return total > options.length
      ? t("{count, number} more. Type to narrow them.", { count: total - options.length })
      : undefined;
  }
  const label = t("Search {things}", { things: t(source.noun) });
  const note = failureMessageOf(found.error) ?? describeResults();

  return (
    <Command
      label={label}
      shouldFilter={false}
      vimBindings={false}
      value={selected?.id ?? ""}
      onValueChange={setPointedId}
    >
      <Command.Input
        value={text}
        onValueChange={setText}
        // Enter right after typing would pick a result of the earlier text.
        onKeyDown={(event) => {
          if (event.key === "Enter" && isBehind) event.preventDefault();
        }}
        maxLength={200}
        placeholder={label}
        className="h-9 w-full border-b px-3 outline-none placeholder:text-muted"
      />
      <Command.List
        aria-busy={isBehind || found.isPending}
        hidden={options.length === 0}
        className="max-h-60 overflow-y-auto p-1"
      >
        {options.map((option) => (
          <Command.Item
            key={option.id}
            value={option.id}
            disabled={option.disabledReason !== undefined}
            onSelect={() => onPick(option)}
            className="flex min-h-8 cursor-pointer flex-wrap items-center gap-x-2 rounded-md px-2 py-1 aria-disabled:cursor-default aria-disabled:opacity-60 aria-selected:bg-hover"
          >
            <span className="wrap-anywhere">{option.name}</span>
            <span className="truncate text-xs text-muted">{option.disabledReason ?? option.detail}</span>
          </Command.Item>
        ))}
      </Command.List>
      {note && (
        <p role="status" className="px-3 py-2 text-xs text-muted">
          {note}
        </p>
      )}
    </Command>
  );
}
