import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { Button } from "./button";

export function TableFooter({ summary, children }: { summary: string; children: ReactNode }) {
  return (
    <div className="flex h-11 items-center gap-1 border-t pr-1.5 pl-3">
      <span className="flex-1 truncate text-xs text-muted tabular-nums">{summary}</span>
      {children}
    </div>
  );
}

interface PagerProps {
  /** Counts from 1. */
  page: number;
  pageSize: number;
  total: number;
  onChange: (page: number) => void;
}

export function Pager({ page, pageSize, total, onChange }: PagerProps) {
  const t = useT();
  if (total <= pageSize) return null;
  const first = (page - 1) * pageSize + 1;
  const last = Math.min(page * pageSize, total);
  return (
    <TableFooter summary={t("{first, number}–{last, number} of {total, number}", { first, last, total })}>
      <Button
        variant="ghost"
        icon={ChevronLeft}
        disabledReason={page === 1 ? t("This is the first page.") : undefined}
        onClick={() => onChange(page - 1)}
      >
        {t("Previous")}
      </Button>
      <Button
        variant="ghost"
        disabledReason={last === total ? t("This is the last page.") : undefined}
        onClick={() => onChange(page + 1)}
      >
        {t("Next")} <ChevronRight className="size-3.5" />
      </Button>
    </TableFooter>
  );
}
