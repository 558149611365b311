import type { ToolRow } from "@/components/api/types";
import { formatNumber } from "@/components/ui/format";
import { EffectBadge, summaryOf, ToolName } from "./service-labels";

const maxShown = 200;

interface ToolSummariesProps {
  tools: Pick<ToolRow, "name" | "description" | "effect">[];
  total: number;
}

export function ToolSummaries({ tools, total }: ToolSummariesProps) {
  const shown = tools.slice(0, maxShown);
  if (total === 0) return null;
  return (
    <ul aria-label="Tools" tabIndex={0} className="max-h-80 divide-y overflow-y-auto rounded-lg border">
      {shown.map((tool) => (
        <li key={tool.name} className="flex items-center gap-3 px-3 pt-1 pb-2">
          <div className="min-w-0 flex-1 text-xs">
            <ToolName name={tool.name} />
            <p className="truncate text-muted">{summaryOf(tool)}</p>
          </div>
          <EffectBadge effect={tool.effect} />
        </li>
      ))}
      {total > shown.length && <li className="px-3 py-2 text-muted">And {formatNumber(total - shown.length)} more.</li>}
    </ul>
  );
}
