"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { RetentionDialog } from "./retention-dialog";
import { describePayloads, describeRecords, keepsEarlierPayloads, type Retention } from "./retention-words";

export function RetentionSettings() {
  const t = useT();
  const { me } = useViewer();
  const retention = useQuery(useTRPC().get_retention.queryOptions({}));
  const [isEditing, setEditing] = useState(false);
  return (
    <QueryView query={retention}>
      {(today) => (
        <>
          <SettingList>
            <SettingRow title={t("Log retention")} description={describeRetention(t, today)}>
              {me.role === "owner" && <Button onClick={() => setEditing(true)}>{t("Change retention")}</Button>}
            </SettingRow>
          </SettingList>
          {isEditing && <RetentionDialog today={today} onClose={() => setEditing(false)} />}
        </>
      )}
    </QueryView>
  );
}

function describeRetention(t: Translate, today: Retention): string {
  const wayOut = keepsEarlierPayloads(today) ? ` ${t("To delete those, an owner can keep payloads for 1 day.")}` : "";
  return `${describeRecords(t, today)} ${describePayloads(t, today)}${wayOut}`;
}
