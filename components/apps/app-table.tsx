"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { AppWindow } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { AppRow } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { mayRevokeKey } from "@/components/keys/key-rights";
import { PausedOr } from "@/components/pauses/pause-labels";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { PeekTable } from "@/components/ui/peek-table";
import { RelativeTime } from "@/components/ui/time";
import { AppName } from "./app-identity";
import { appListInput, appListParams } from "./app-params";
import { AppPeek } from "./app-peek";
import { RevokeAppDialog } from "./revoke-app-dialog";

const columns = (t: Translate): Column<AppRow>[] => [
  {
    header: t("App"),
    cell: (app) => (
      <span className="font-medium">
        <PausedOr id={app.app_id} /> <AppName name={app.name} />
      </span>
    ),
  },
  { header: t("Member"), show: "medium", muted: true, cell: (app) => app.user_name },
  {
    header: t("Services"),
    show: "wide",
    muted: true,
    cell: ({ allowed_services: names }) => (names ? names.join(", ") || t("None") : t("All")),
  },
  {
    header: t("Last used"),
    width: "w-28",
    show: "medium",
    muted: true,
    cell: (app) => (app.last_used_at ? <RelativeTime at={app.last_used_at} /> : t("Never|used")),
  },
];

function NoApps() {
  const t = useT();
  return (
    <EmptyState icon={AppWindow} title={t("No connected apps")}>
      {t("A client appears here once someone gives it Toolgate's address and signs in.")}
    </EmptyState>
  );
}

export function AppTable() {
  const t = useT();
  const { me } = useViewer();
  // Kept here, since revoking takes the row and its peek away.
  const [revoking, setRevoking] = useState<AppRow>();
  const [params, setParams] = useQueryStates(appListParams);
  const list = useQuery(useTRPC().list_apps.queryOptions(appListInput(params), { placeholderData: keepPreviousData }));
  const showAll = <Button onClick={() => void setParams(null)}>{t("Show all")}</Button>;
  const revokeColumn: Column<AppRow> = {
    header: t("Access"),
    width: "w-28",
    align: "right",
    cell: (app) =>
      mayRevokeKey(me, app) && (
        <Button variant="caution" aria-label={t("Revoke {name}", { name: app.name })} onClick={() => setRevoking(app)}>
          {t("Revoke")}
        </Button>
      ),
  };
  return (
    <>
      {params.member && (
        <Notice tone="info" action={showAll}>
          {t("These are one member's apps.")}
        </Notice>
      )}
      <QueryView query={list}>
        {({ apps, total }) => (
          <PeekTable
            label={t("Connected apps")}
            rows={apps}
            rowId={(app) => app.app_id}
            columns={[...columns(t), revokeColumn]}
            empty={total === 0 && !params.member ? <NoApps /> : <NoMatches onClear={() => void setParams(null)} />}
            footer={<UrlPager total={total} />}
            peekLabel={t("App details")}
            peek={(_id, app) =>
              app && {
                title: <AppName name={app.name} />,
                content: <AppPeek app={app} onRevoke={() => setRevoking(app)} />,
              }
            }
          />
        )}
      </QueryView>
      {revoking && <RevokeAppDialog app={revoking} onClose={() => setRevoking(undefined)} />}
    </>
  );
}
