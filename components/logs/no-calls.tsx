import { ScrollText } from "lucide-react";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";

export function NoCalls({ days }: { days: number }) {
  return (
    <EmptyState
      icon={ScrollText}
      title={`No calls in the last ${days === 1 ? "24 hours" : `${days} days`}`}
      action={
        <ButtonLink href="/keys?new=true" prefetch={false}>
          Connect a client
        </ButtonLink>
      }
    >
      Connect a client with a key, and its calls appear here as they happen.
    </EmptyState>
  );
}
