"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { IconButton } from "@/components/ui/button";
import { useGroupSource, useMemberSource, type OptionSource } from "./option-sources";
import { Picker } from "./picker";

interface FilterProps {
  label: string;
  /** The button's text while no filter is set. */
  anyLabel: string;
  /** An id, or empty. */
  value: string;
  onChange: (id: string) => void;
}

interface MemberFilterProps extends FilterProps {
  /** A list's rows still name a member who was removed. Null while they load. */
  nameInRows?: string | null;
}

export function MemberFilter({ nameInRows, ...props }: MemberFilterProps) {
  const trpc = useTRPC();
  const input = props.value && nameInRows === undefined ? { user_id: props.value } : skipToken;
  const found = useQuery(trpc.get_user.queryOptions(input));
  const chosen = nameInRows ? { data: { name: nameInRows }, isError: false } : found;
  return <PickerFilter {...props} source={useMemberSource()} chosen={chosen} />;
}

export function GroupFilter(props: FilterProps) {
  const trpc = useTRPC();
  const chosen = useQuery(trpc.get_group.queryOptions(props.value ? { group_id: props.value } : skipToken));
  return <PickerFilter {...props} source={useGroupSource()} chosen={chosen} />;
}

interface PickerFilterProps extends FilterProps {
  source: OptionSource;
  chosen: { data?: { name: string }; isError: boolean };
}

function PickerFilter({ label, anyLabel, value, onChange, source, chosen }: PickerFilterProps) {
  const t = useT();
  // A link can name something that is gone, and the filter must still show what it applies.
  const name = chosen.data?.name ?? (chosen.isError ? value : "…");
  return (
    <div className="flex max-w-full items-center gap-0.5">
      <Picker label={label} source={source} onPick={({ id }) => onChange(id)}>
        {value ? name : anyLabel}
      </Picker>
      {value && <IconButton icon={X} label={t("Remove the filter {name}", { name })} onClick={() => onChange("")} />}
    </div>
  );
}
