import { SearchX, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { Button } from "./button";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  /** `h1` when the state is all that the page shows. */
  titleAs?: "h1" | "p";
  action?: ReactNode;
  children: ReactNode;
}

export function EmptyState({ icon: Icon, title, titleAs: Title = "p", action, children }: EmptyStateProps) {
  return (
    <div className="flex flex-col items-center px-6 py-14 text-center">
      <span className="mb-4 grid size-10 place-items-center rounded-lg border bg-subtle text-muted">
        <Icon className="size-5" />
      </span>
      <Title className="text-base font-semibold">{title}</Title>
      <p className="mt-1 max-w-sm text-balance wrap-anywhere text-muted">{children}</p>
      {action && <div className="mt-4">{action}</div>}
    </div>
  );
}

export function NoMatches({ onClear }: { onClear: () => void }) {
  const t = useT();
  return (
    <EmptyState icon={SearchX} title={t("No matches")} action={<Button onClick={onClear}>{t("Clear filters")}</Button>}>
      {t("Nothing here fits these filters.")}
    </EmptyState>
  );
}
