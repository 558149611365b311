"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { KeyRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { MemberLink } from "@/components/members/member-link";
import { PauseButton } from "@/components/pauses/pause-button";
import { PauseNotice } from "@/components/pauses/pause-labels";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { Toolbar } from "@/components/ui/page";
import { ExactTime } from "@/components/ui/time";
import { KeyLimits } from "./key-limits";
import { mayCreateKeyFor, mayPauseKey, mayRevokeKey } from "./key-rights";
import { KeyStatus } from "./key-status";

export function KeyPeek({ apiKey: key, onRotate }: { apiKey: KeyRow; onRotate: () => void }) {
  const t = useT();
  const { me } = useViewer();
  const [isRevoking, setRevoking] = useState(false);
  return (
    <>
      <PauseNotice id={key.key_id} />
      <PauseNotice id={key.user_id} />
      <Facts>
        <Fact label={t("Status")}>
          <KeyStatus apiKey={key} />
        </Fact>
        <Fact label={t("Member")}>
          <MemberLink id={key.user_id} name={key.user_name} />
        </Fact>
        <Fact label={t("Ends in")}>
          <code className="text-xs">{key.hint}</code>
        </Fact>
        <Fact label={t("Created")}>
          <ExactTime at={key.created_at} />
        </Fact>
        <Fact label={t("Last used")}>{key.last_used_at ? <ExactTime at={key.last_used_at} /> : t("Never|used")}</Fact>
        <Fact label={t("Expires")}>{key.expires_at ? <ExactTime at={key.expires_at} /> : t("Never|expires")}</Fact>
        <Fact label="ID">
          <CopyableId id={key.key_id} label={t("key ID")} />
        </Fact>
      </Facts>
      <KeyLimits limits={key} />
      <Toolbar>
        {key.status === "active" && mayPauseKey(me, key) && <PauseButton type="key" id={key.key_id} />}
        {key.status !== "revoked" && mayCreateKeyFor(me, { user_id: key.user_id, kind: key.user_kind }) && (
          <Button onClick={onRotate}>{t("Rotate key")}</Button>
        )}
        {key.status === "active" && mayRevokeKey(me, key) && (
          <Button variant="caution" onClick={() => setRevoking(true)}>
            {t("Revoke key")}
          </Button>
        )}
      </Toolbar>
      {isRevoking && <RevokeKeyDialog apiKey={key} onClose={() => setRevoking(false)} />}
    </>
  );
}

function RevokeKeyDialog({ apiKey: key, onClose }: { apiKey: KeyRow; onClose: () => void }) {
  const t = useT();
  const trpc = useTRPC();
  const revoke = useMutation(trpc.revoke_key.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Revoke {name}?", { name: key.name })}
      consequence={t(
        "Every client that acts as {userName} with the key ending in {hint} is refused from its next call. This can't be undone.",
        { userName: key.user_name, hint: key.hint },
      )}
      confirmLabel={t("Revoke key")}
      pending={revoke.isPending}
      error={failureMessageOf(revoke.error)}
      onConfirm={() => revoke.mutate({ key_id: key.key_id })}
      onClose={onClose}
    />
  );
}
