"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { RetentionDialog } from "./retention-dialog";
import { describePayloads, describeRecords } from "./retention-words";

export function RetentionSettings() {
  const { me } = useViewer();
  const retention = useQuery(useTRPC().get_retention.queryOptions({}));
  const [isEditing, setEditing] = useState(false);
  return (
    <QueryView query={retention}>
      {(today) => (
        <>
          <SettingList>
            <SettingRow title="Log retention" description={`${describeRecords(today)} ${describePayloads(today)}`}>
              {me.role === "owner" && <Button onClick={() => setEditing(true)}>Change retention</Button>}
            </SettingRow>
          </SettingList>
          {isEditing && <RetentionDialog today={today} onClose={() => setEditing(false)} />}
        </>
      )}
    </QueryView>
  );
}
