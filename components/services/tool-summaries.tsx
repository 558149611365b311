import clsx from "clsx";
import Link from "next/link";
import type { ToolRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { toolHref } from "@/components/tools/tool-params";
import { EffectBadge, summaryOf, ToolName, ToolStanding } from "./service-labels";

const maxShown = 200;

interface ToolSummariesProps {
  tools: Pick<ToolRow, "name" | "description" | "effect" | "deprecated">[];
  total: number;
  /** The tools exist, and so have pages. */
  linked?: boolean;
}

export function ToolSummaries({ tools, total, linked = false }: ToolSummariesProps) {
  const t = useT();
  const shown = tools.slice(0, maxShown);
  if (total === 0) return null;
  return (
    <ul
      aria-label={t("Tools")}
      tabIndex={0}
      className={clsx("divide-y overflow-y-auto rounded-lg border", linked ? "max-h-80" : "max-h-48")}
    >
      {shown.map((tool) => (
        <li key={tool.name} className="flex items-center gap-3 px-3 pt-1 pb-2">
          <div className="min-w-0 flex-1 text-xs">
            {linked ? (
              <Link href={toolHref(tool.name)} prefetch={false} className="block w-fit rounded-xs hover:underline">
                <ToolName name={tool.name} />
              </Link>
            ) : (
              <ToolName name={tool.name} />
            )}
            <p className="truncate text-muted">{summaryOf(tool)}</p>
          </div>
          <ToolStanding {...tool} />
          <EffectBadge effect={tool.effect} />
        </li>
      ))}
      {total > shown.length && (
        <li className="px-3 py-2 text-muted">{t("And {count, number} more.", { count: total - shown.length })}</li>
      )}
    </ul>
  );
}
