import { useT } from "@/components/i18n/use-t";
import { Badge } from "./badge";

/** Nothing while there are none. `label` follows the number for a screen reader. */
export function SidebarCount({ count, label }: { count?: number; label: string }) {
  const t = useT();
  if (!count) return null;
  return (
    <span className="ml-auto flex">
      <Badge tone="warning">
        {t.number(count)}
        <span className="sr-only"> {label}</span>
      </Badge>
    </span>
  );
}
