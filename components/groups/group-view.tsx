"use client";

import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { groupSubject } from "@/components/access/subject";
import { groupTabs } from "@/components/access/subject-tab-params";
import { SubjectTabs } from "@/components/access/subject-tabs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { DeleteGroupDialog, EditGroupDialog } from "./group-dialogs";
import { GroupMembers } from "./group-members";

export function GroupView({ id }: { id: string }) {
  const t = useT();
  const query = useQuery(useTRPC().get_group.queryOptions({ group_id: id }));
  const mayEdit = useViewer().may("groups:Manage");
  const [dialog, setDialog] = useState<"edit" | "delete">();
  const close = () => setDialog(undefined);
  return (
    <QueryView query={query}>
      {(group) => (
        <Page
          title={group.name}
          parent={{ href: "/groups", label: t("Groups") }}
          description={t("{count, plural, one {# member} other {# members}}", { count: group.member_count })}
          actions={
            mayEdit && (
              <>
                <Button onClick={() => setDialog("edit")}>{t("Edit group")}</Button>
                <Button variant="caution" onClick={() => setDialog("delete")}>
                  {t("Delete group")}
                </Button>
              </>
            )
          }
        >
          <SubjectTabs
            subject={groupSubject(group)}
            tabs={groupTabs}
            ownContent={{ members: <GroupMembers group={group} /> }}
          />
          {dialog === "edit" && <EditGroupDialog group={group} onClose={close} />}
          {dialog === "delete" && <DeleteGroupDialog group={group} onClose={close} />}
        </Page>
      )}
    </QueryView>
  );
}
