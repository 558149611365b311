import { Badge } from "./badge";
import { formatNumber } from "./format";

/** Nothing while there are none. `label` follows the number for a screen reader. */
export function SidebarCount({ count, label }: { count?: number; label: string }) {
  if (!count) return null;
  return (
    <span className="ml-auto flex">
      <Badge tone="warning">
        {formatNumber(count)}
        <span className="sr-only"> {label}</span>
      </Badge>
    </span>
  );
}
