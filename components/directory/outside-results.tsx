import { CloudOff } from "lucide-react";
import type { ReactNode } from "react";
import { failureOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";

export interface ResultsProps {
  query: string;
  noMatches: ReactNode;
}

interface OutsideResultsProps<Data> {
  search: { data: Data | undefined; error: unknown; isFetching: boolean; refetch: () => unknown };
  /** Who wrote the entries. */
  caution: string;
  children: (data: Data) => ReactNode;
}

/** A public list's entries under a word of caution, or why the list can't be reached. */
export function OutsideResults<Data>({ search, caution, children }: OutsideResultsProps<Data>) {
  const t = useT();
  const failure = search.error && search.data === undefined ? failureOf(search.error) : undefined;
  if (failure?.code.startsWith("UPSTREAM_")) {
    const retry = <Button onClick={() => void search.refetch()}>{t("Try again")}</Button>;
    return (
      <div role="alert">
        <EmptyState icon={CloudOff} title={t("This list is out of reach")} action={retry}>
          {failure.message} {t("The rest of the directory still works.")}
        </EmptyState>
      </div>
    );
  }
  return (
    <>
      <Notice tone="info" title={t("Unverified")}>
        {t("{caution} You see its address and tools before anything is saved.", { caution })}
      </Notice>
      <div aria-busy={search.isFetching} className="flex flex-col gap-3 aria-busy:cursor-progress">
        <QueryView query={search}>{children}</QueryView>
      </div>
    </>
  );
}
