"use client";

import { Plus, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { IconButton } from "@/components/ui/button";
import { FieldGroup } from "@/components/ui/field";
import { Prose } from "@/components/ui/prose";
import type { OptionSource, PickerOption } from "./option-sources";
import { Picker } from "./picker";

interface PickerFieldProps {
  label: string;
  /** The ids are submitted with the form under this name. */
  name: string;
  source: OptionSource;
  /** The button's text while nothing is picked. */
  prompt: string;
  hint?: string;
  error?: string;
}

export function PickerField({ label, name, source, prompt, hint, error }: PickerFieldProps) {
  const [picked, setPicked] = useState<PickerOption>();
  return (
    <FieldGroup legend={label} error={error}>
      <input type="hidden" name={name} value={picked?.id ?? ""} />
      <Picker label={label} source={source} onPick={setPicked}>
        {picked?.name ?? prompt}
      </Picker>
      {hint && (
        <p className="text-xs text-muted">
          <Prose text={hint} />
        </p>
      )}
    </FieldGroup>
  );
}

export function MultiPickerField({
  label,
  name,
  source,
  prompt,
  hint,
  error,
  initial = [],
}: PickerFieldProps & { initial?: PickerOption[] }) {
  const [picked, setPicked] = useState(initial);
  const without = (id: string) => picked.filter((option) => option.id !== id);
  return (
    <FieldGroup legend={label} error={error}>
      <div className="flex flex-wrap gap-2">
        {picked.map((option) => (
          <Chip key={option.id} name={option.name} onRemove={() => setPicked(without(option.id))}>
            <input type="hidden" name={name} value={option.id} />
          </Chip>
        ))}
        <Picker icon={Plus} source={source} onPick={(option) => setPicked([...without(option.id), option])}>
          {prompt}
        </Picker>
      </div>
      {hint && (
        <p className="text-xs text-muted">
          <Prose text={hint} />
        </p>
      )}
    </FieldGroup>
  );
}

export function Chip({ name, onRemove, children }: { name: string; onRemove: () => void; children?: ReactNode }) {
  const t = useT();
  return (
    <span className="inline-flex h-8 max-w-full items-center gap-1 rounded-md bg-hover pr-0.5 pl-2.5">
      {children}
      <span className="truncate">{name}</span>
      <IconButton icon={X} label={t("Remove {name}", { name })} onClick={onRemove} />
    </span>
  );
}
