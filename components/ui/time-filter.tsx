import { useT } from "@/components/i18n/use-t";
import { Input } from "./input";

interface TimeFilterProps {
  label: string;
  value: Date | null;
  onChange: (value: Date | null) => void;
}

/** In UTC, so that a shared link and an export mean the same moment to every reader. */
export function TimeFilter({ label, value, onChange }: TimeFilterProps) {
  const t = useT();
  return (
    <label className="flex items-center gap-2 max-sm:w-full">
      <span className="whitespace-nowrap text-muted max-sm:w-20 max-sm:shrink-0">{t("{label} (UTC)", { label })}</span>
      <Input
        type="datetime-local"
        step={1}
        max="9999-12-31T23:59:59"
        value={value?.toISOString().slice(0, 19).replace(/:00$/, "") ?? ""}
        onChange={({ target }) => onChange(target.value ? new Date(`${target.value}Z`) : null)}
      />
    </label>
  );
}
