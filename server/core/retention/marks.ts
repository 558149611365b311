import type { ScopedClient } from "@/server/platform/database/organization-scope";

/** Records that started before this may have been pruned, whatever the retention is today. Null if none ever was. */
export async function prunedBefore(rows: ScopedClient): Promise<Date | null> {
  return (await rows.retentionMark.findFirst())?.recordsBefore ?? null;
}
