import type { AppRow } from "@/components/api/types";
import { visibleActivity } from "@/components/home/home-queries";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { KeyLimits } from "@/components/keys/key-limits";
import { mayPauseKey, mayRevokeKey } from "@/components/keys/key-rights";
import { KeyStatus } from "@/components/keys/key-status";
import { logsHref } from "@/components/logs/log-params";
import { MemberLink } from "@/components/members/member-link";
import { PauseButton } from "@/components/pauses/pause-button";
import { PauseNotice } from "@/components/pauses/pause-labels";
import { useViewer } from "@/components/shell/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { Toolbar } from "@/components/ui/page";
import { ExactTime } from "@/components/ui/time";
import { Publisher } from "./app-identity";

function describeSignIn(t: Translate, { flow, returns_to }: AppRow): string {
  if (flow === "device") return t("With a device code");
  return returns_to === null
    ? t("In a browser, returning to the app")
    : t("In a browser, returning to {address}", { address: returns_to });
}

export function AppPeek({ app, onRevoke }: { app: AppRow; onRevoke: () => void }) {
  const t = useT();
  const { me } = useViewer();
  return (
    <>
      <PauseNotice id={app.app_id} noun="app" />
      <Facts>
        <Fact label={t("Status")}>
          <KeyStatus apiKey={{ status: "active", key_id: app.app_id, user_id: app.user_id }} />
        </Fact>
        <Fact label={t("Member")}>
          <MemberLink id={app.user_id} name={app.user_name} />
        </Fact>
        <Fact label={t("Publisher")}>
          <Publisher host={app.verified_host} />
        </Fact>
        <Fact label={t("Signed in|how")}>{describeSignIn(t, app)}</Fact>
        <Fact label={t("Connected|time")}>
          <ExactTime at={app.created_at} />
        </Fact>
        <Fact label={t("Last used")}>{app.last_used_at ? <ExactTime at={app.last_used_at} /> : t("Never|used")}</Fact>
        <Fact label={t("Expires")}>{app.expires_at ? <ExactTime at={app.expires_at} /> : t("Never|expires")}</Fact>
        <Fact label="ID">
          <CopyableId id={app.app_id} label={t("app ID")} />
        </Fact>
      </Facts>
      <KeyLimits limits={app} />
      <Toolbar>
        {visibleActivity(me).calls && (
          <ButtonLink href={logsHref({ key: app.app_id })} prefetch={false}>
            {t("View calls")}
          </ButtonLink>
        )}
        {mayPauseKey(me, app) && <PauseButton type="key" id={app.app_id} name={app.name} />}
        {mayRevokeKey(me, app) && (
          <Button variant="caution" onClick={onRevoke}>
            {t("Revoke access")}
          </Button>
        )}
      </Toolbar>
    </>
  );
}
