"use client";

import { FlaskConical } from "lucide-react";
import { useT } from "@/components/i18n/use-t";

/** `data-demo` makes the rest of the page leave room for it. */
export function DemoBanner() {
  const t = useT();
  return (
    <aside
      data-demo
      aria-label={t("Demo")}
      className="fixed inset-x-0 top-0 z-40 flex h-banner items-center justify-center gap-1.5 border-b bg-warning-soft px-2 text-xs whitespace-nowrap"
    >
      <FlaskConical className="size-3.5 text-warning" />
      <strong className="font-semibold text-warning">{t("Demo")}</strong>
      {t("All of this is sample data, deleted when you stop it.")}
    </aside>
  );
}
