import type { Failure } from "@/components/api/failure";
import { useT } from "@/components/i18n/use-t";
import { describeErrorCode } from "@/components/logs/outcome";
import { useViewer } from "@/components/shell/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";

interface CallFailureProps {
  failure: Failure;
  /** Sends the same call again, with its token. */
  onResume?: () => void;
}

/** Why a call did not run or failed, with the step that a person can take. */
export function CallFailure({ failure: { code, message, details }, onResume }: CallFailureProps) {
  const t = useT();
  const { may } = useViewer();
  // The link is on the public address, and the browser may be signed in under another name of this server.
  const link = typeof details.url === "string" ? URL.parse(details.url) : null;
  const href = link ? link.pathname + link.search : "/";

  switch (code) {
    case "AUTH_REQUIRED":
    case "AUTH_EXPIRED":
      return (
        <Notice
          tone="warning"
          title={code === "AUTH_REQUIRED" ? t("It needs a connection") : t("The connection no longer works")}
          action={
            link?.pathname === "/connections" && <ButtonLink href={href}>{t("Fix it in Connections")}</ButtonLink>
          }
        >
          {message}
        </Notice>
      );
    case "CONNECTION_SELECTION_REQUIRED":
      return (
        <Notice tone="warning" title={t("Choose a connection")}>
          {t("You have several for this service, so nothing ran.")}
        </Notice>
      );
    case "APPROVAL_REQUIRED":
      return (
        <Notice
          tone="info"
          title={t("Waiting for approval")}
          action={
            <div className="flex flex-wrap gap-2">
              {onResume && <Button onClick={onResume}>{t("Run if approved")}</Button>}
              <ButtonLink href={href} target="_blank">
                {t("View the request")}
              </ButtonLink>
            </div>
          }
        >
          <p>
            {t("Nothing has run. Once it is approved, run it from here, with these arguments.")}{" "}
            {Array.isArray(details.rules) &&
              details.rules.length > 0 &&
              t("Rules: {names}.", { names: details.rules.join(", ") })}
          </p>
        </Notice>
      );
    case "PAUSED":
      return (
        <Notice
          tone="warning"
          title={t("Paused")}
          action={
            may("pauses:Manage") && <ButtonLink href="/emergency-stop">{t("Open the emergency stop")}</ButtonLink>
          }
        >
          {message}
        </Notice>
      );
    case "INSUFFICIENT_BALANCE":
    case "SPENDING_LIMIT_EXCEEDED":
      return (
        <Notice
          tone="warning"
          title={describeErrorCode(t, code)}
          action={<ButtonLink href="/spending">{t("Open Spending")}</ButtonLink>}
        >
          {message}
        </Notice>
      );
    default:
      return (
        <Notice tone="danger" title={describeErrorCode(t, code)}>
          {message}
        </Notice>
      );
  }
}
