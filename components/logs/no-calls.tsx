import { ScrollText } from "lucide-react";
import { useT } from "@/components/i18n/use-t";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";

export function NoCalls({ days }: { days: number }) {
  const t = useT();
  return (
    <EmptyState
      icon={ScrollText}
      title={days === 1 ? t("No calls in the last 24 hours") : t("No calls in the last {days} days", { days })}
      action={
        <ButtonLink href="/connect" prefetch={false}>
          {t("Connect a client")}
        </ButtonLink>
      }
    >
      {t("Calls and refusals appear here as they happen.")}
    </EmptyState>
  );
}
