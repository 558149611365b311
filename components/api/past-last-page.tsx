"use client";

import { SearchX } from "lucide-react";
import { useQueryState } from "nuqs";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { pageParam } from "./paging";

/** For a list that has rows, but none on `?page=`. */
export function PastLastPage() {
  const t = useT();
  const [, setPage] = useQueryState("page", pageParam);
  return (
    <EmptyState
      icon={SearchX}
      title={t("Nothing on this page")}
      action={<Button onClick={() => void setPage(null)}>{t("Go to the first page")}</Button>}
    >
      {t("The list ends on an earlier page.")}
    </EmptyState>
  );
}
