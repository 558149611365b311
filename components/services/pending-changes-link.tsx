import Link from "next/link";
import type { ServiceRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { serviceHref } from "./service-params";

export function PendingChangesLink({ service: { name, pending_change_count } }: { service: ServiceRow }) {
  const t = useT();
  if (!pending_change_count) return null;
  return (
    <Link href={serviceHref(name, "changes")} prefetch={false} className="inline-flex rounded">
      <Badge tone="accent">
        {t("{count, plural, one {# change} other {# changes}}", { count: pending_change_count })}
      </Badge>
    </Link>
  );
}
