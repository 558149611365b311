"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { PastLastPage } from "@/components/api/past-last-page";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { KeyRow } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import type { NewKey } from "@/components/connect/connect-guide";
import { NewKeyDialog } from "@/components/connect/new-key-dialog";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState } from "@/components/ui/empty-state";
import { PeekTable } from "@/components/ui/peek-table";
import { RelativeTime } from "@/components/ui/time";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { keyListInput, keyListParams } from "./key-params";
import { KeyPeek } from "./key-peek";
import { KeyStatus } from "./key-status";
import { RotateKeyDialog } from "./rotate-key-dialog";

const columns = (t: Translate): Column<KeyRow>[] => [
  { header: t("Name"), cell: (key) => <span className="font-medium">{key.name}</span> },
  { header: t("Key"), width: "w-20", muted: true, cell: (key) => <code className="text-xs">…{key.hint}</code> },
  { header: t("Member"), show: "medium", muted: true, cell: (key) => key.user_name },
  {
    header: t("Last used"),
    width: "w-28",
    show: "wide",
    muted: true,
    cell: (key) => (key.last_used_at ? <RelativeTime at={key.last_used_at} /> : t("Never|used")),
  },
  {
    header: t("Expires"),
    width: "w-28",
    show: "wide",
    muted: true,
    cell({ status, expires_at }) {
      if (status === "revoked") return "–";
      return expires_at ? <RelativeTime at={expires_at} /> : t("Never|expires");
    },
  },
  { header: t("Status"), width: "w-28", align: "right", cell: (key) => <KeyStatus apiKey={key} /> },
];

interface KeyTableProps {
  /** Without it: every key that the viewer may see. */
  userId?: string;
  /** Whether the page has a `CreateKeyButton`, whose dialog the empty state opens. */
  mayCreate: boolean;
}

export function KeyTable({ userId, mayCreate }: KeyTableProps) {
  const t = useT();
  const trpc = useTRPC();
  const dialog = useCreateDialog();
  // Kept here, since the new key can push the old one's row, and its peek, off the page.
  const [rotating, setRotating] = useState<KeyRow>();
  const [newKey, setNewKey] = useState<NewKey>();
  const [{ page }] = useQueryStates(keyListParams);
  const list = useQuery(trpc.list_keys.queryOptions(keyListInput(page, userId), { placeholderData: keepPreviousData }));

  const noKeys = (
    <EmptyState
      icon={KeyRound}
      title={t("No keys yet")}
      action={mayCreate && <Button onClick={dialog.open}>{t("Create the first key")}</Button>}
    >
      {mayCreate
        ? t("A script needs a key. A client that can sign in, such as Claude Code or Cursor, needs none.")
        : t("People create their own keys.")}
    </EmptyState>
  );

  return (
    <>
      <QueryView query={list}>
        {({ keys, total }) => (
          <PeekTable
            label={t("Keys")}
            rows={keys}
            rowId={(key) => key.key_id}
            columns={columns(t)}
            empty={total === 0 ? noKeys : <PastLastPage />}
            footer={<UrlPager total={total} />}
            peekLabel={t("Key details")}
            peek={(_id, key) =>
              key && { title: key.name, content: <KeyPeek apiKey={key} onRotate={() => setRotating(key)} /> }
            }
          />
        )}
      </QueryView>
      {rotating && <RotateKeyDialog apiKey={rotating} onRotated={setNewKey} onClose={() => setRotating(undefined)} />}
      {newKey && <NewKeyDialog newKey={newKey} onClose={() => setNewKey(undefined)} />}
    </>
  );
}
