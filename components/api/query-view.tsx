import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { createPortal } from "react-dom";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { Skeleton } from "@/components/ui/skeleton";
import { failureOf } from "./failure";

interface QueryViewProps<Data> {
  query: { data: Data | undefined; error: unknown; refetch: () => unknown; isPlaceholderData?: boolean };
  /** Replaces "Try again" where another step is the likelier cure. */
  errorAction?: ReactNode;
  children: (data: Data) => ReactNode;
}

/** For while the rows on show still answer the earlier filters. Outside the page's layout, so nothing moves. */
function LoadingBar() {
  return createPortal(
    <div aria-hidden className="fixed inset-x-0 top-0 z-50 h-0.5 animate-pulse bg-accent" />,
    document.body,
  );
}

/** A query's loading, failed and loaded states. Data that failed to refresh stays, under a warning. */
export function QueryView<Data>({ query, errorAction, children }: QueryViewProps<Data>) {
  const t = useT();
  const retry = <Button onClick={() => void query.refetch()}>{t("Try again")}</Button>;
  const message = query.error ? failureOf(query.error).message : undefined;
  if (query.data !== undefined) {
    return (
      <>
        {query.isPlaceholderData && <LoadingBar />}
        {message && (
          <Notice tone="warning" title={t("This may be out of date")} action={retry}>
            {message}
          </Notice>
        )}
        {children(query.data)}
      </>
    );
  }
  if (!message) return <Skeleton />;
  return (
    <div role="alert" className="rounded-lg border">
      <EmptyState icon={CircleAlert} title={t("This couldn't be loaded")} action={errorAction ?? retry}>
        <Prose text={message} />
      </EmptyState>
    </div>
  );
}
