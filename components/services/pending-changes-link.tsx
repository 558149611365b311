import Link from "next/link";
import type { ServiceRow } from "@/components/api/types";
import { Badge } from "@/components/ui/badge";
import { formatCount } from "@/components/ui/format";
import { serviceHref } from "./service-params";

export function PendingChangesLink({ service: { name, pending_change_count } }: { service: ServiceRow }) {
  if (!pending_change_count) return null;
  return (
    <Link href={serviceHref(name, "changes")} prefetch={false} className="inline-flex rounded">
      <Badge tone="accent">{formatCount(pending_change_count, "change")}</Badge>
    </Link>
  );
}
