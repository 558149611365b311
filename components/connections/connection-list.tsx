"use client";

import { useMutation } from "@tanstack/react-query";
import { Ellipsis, Pencil, RefreshCw, Trash2, UsersRound } from "lucide-react";
import { useState } from "react";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPCClient } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { ServiceLogo } from "@/components/logos/service-logo";
import { PauseButton } from "@/components/pauses/pause-button";
import { PausedOr } from "@/components/pauses/pause-labels";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { CopyableId } from "@/components/ui/copy-button";
import { Menu, MenuItem } from "@/components/ui/menu";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { RelativeTime } from "@/components/ui/time";
import { describeAudience, RemoveDialog, RenameDialog, ShareDialog } from "./connection-dialogs";
import { ConnectionStatus, needsReconnecting } from "./connection-labels";
import { connectionsHref, type Connectable, type Connection, type ManagedConnection } from "./connection-params";
import { useReconnect } from "./use-reconnect";

interface ConnectionListProps {
  label: string;
  connections: (Connection | ManagedConnection)[];
  /** That they all belong to. Without it, each row names its own. */
  service?: Connectable;
}

export function ConnectionList({ label, connections, service }: ConnectionListProps) {
  return (
    <ul aria-label={label} className="divide-y rounded-lg border">
      {connections.map((connection) => (
        <ConnectionRow key={connection.connection_id} connection={connection} rule={service?.rule} />
      ))}
    </ul>
  );
}

interface ConnectionProps {
  connection: Connection | ManagedConnection;
  /** Known on its service's own page. */
  rule?: Connectable["rule"];
}

function ConnectionRow({ connection, rule }: ConnectionProps) {
  const t = useT();
  const client = useTRPCClient();
  const { me, may } = useViewer();
  const { connection_id, service, name, connected_as, ownership, checked_at } = connection;
  const [dialog, setDialog] = useState<"rename" | "share" | "remove">();
  const dialogProps = { connection, onClose: () => setDialog(undefined) };
  const reconnect = useReconnect(connection);
  // A query to the API, but it stores the status, so the page must refresh as after a change.
  const test = useMutation({
    mutationFn: () => client.check_connection.query({ connection_id }),
    onError: toastFailure,
  });
  const tested = test.data?.connections[0];

  const managed = "user_id" in connection ? connection : undefined;
  const isOwn = managed ? managed.user_id === me.user_id : ownership === "personal";
  const mayRemove = isOwn || may("connections:Manage");
  // Nobody puts a credential behind another person's name.
  const mayEdit = isOwn || (mayRemove && managed?.user_kind !== "person");

  return (
    <li aria-label={name} className="flex flex-col gap-2 p-3">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-64">
          <p className="flex flex-wrap items-center gap-x-2 gap-y-1 wrap-anywhere">
            {!rule && (
              <>
                <ServiceLogo name={service} size="small" />
                <TextLink href={connectionsHref(service)}>{service}</TextLink>
              </>
            )}
            <span className="font-medium">{name}</span>
            {connected_as !== name && <span className="text-muted">{connected_as}</span>}
            {ownership === "shared" && name !== t("Shared") && <Badge tone="accent">{t("Shared")}</Badge>}
            {rule && rule !== "either" && rule !== ownership && <Badge>{t("Unused under the rule")}</Badge>}
          </p>
          <p className="mt-1 wrap-anywhere text-muted">
            {managed ? (
              <Users connection={managed} />
            ) : (
              <CopyableId id={connection_id} label={t("the id of {name}", { name })} />
            )}
          </p>
        </div>
        <div className="flex items-center gap-2">
          <PausedOr id={connection_id}>
            <ConnectionStatus status={connection.status} />
          </PausedOr>
          {checked_at && (
            <span className="text-xs text-muted">
              {t.rich("Checked {time}", { time: <RelativeTime at={checked_at} /> })}
            </span>
          )}
        </div>
        <div className="flex items-center gap-1">
          {mayEdit && needsReconnecting(connection) && (
            <Button pending={reconnect.isPending} onClick={reconnect.start}>
              {t("Reconnect")}
            </Button>
          )}
          {connection.supports_account_selection && (
            <Button pending={test.isPending} onClick={() => test.mutate()}>
              {t("Test")}
            </Button>
          )}
          {(isOwn || may("pauses:Manage")) && <PauseButton type="connection" id={connection_id} name={name} />}
          {mayRemove && (
            <Menu trigger={<IconButton icon={Ellipsis} label={t("More for {name}", { name })} />}>
              {managed && ownership === "shared" && (
                <MenuItem icon={UsersRound} onSelect={() => setDialog("share")}>
                  {t("Share")}
                </MenuItem>
              )}
              {mayEdit && (
                <>
                  <MenuItem icon={Pencil} onSelect={() => setDialog("rename")}>
                    {t("Rename")}
                  </MenuItem>
                  <MenuItem icon={RefreshCw} onSelect={reconnect.start}>
                    {t("Reconnect")}
                  </MenuItem>
                </>
              )}
              <MenuItem icon={Trash2} onSelect={() => setDialog("remove")}>
                {t("Remove")}
              </MenuItem>
            </Menu>
          )}
        </div>
      </div>
      {tested?.status === connection.status && (
        <Notice tone={tested.status === "verified" || tested.status === "unsupported" ? "info" : "warning"}>
          {tested.message}
        </Notice>
      )}
      {reconnect.dialog}
      {dialog === "rename" && <RenameDialog {...dialogProps} />}
      {dialog === "remove" && <RemoveDialog {...dialogProps} />}
      {dialog === "share" && managed && <ShareDialog {...dialogProps} connection={managed} />}
    </li>
  );
}

function Users({ connection }: { connection: ManagedConnection }) {
  const t = useT();
  const { user_id, user_name, user_kind } = connection;
  if (!user_id) return t("For {users}", { users: describeAudience(t, connection) });
  const users = <TextLink href={`/members/${user_id}`}>{user_name}</TextLink>;
  return user_kind === "agent" ? t.rich("For the agent {name}", { name: users }) : t.rich("For {users}", { users });
}
