import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { CodeBlock } from "@/components/ui/code-block";
import { Notice } from "@/components/ui/notice";
import { ResultDialog } from "@/components/ui/result-dialog";
import { ExactTime } from "@/components/ui/time";
import { describeInheritedLimits } from "./inherited-limits";

type Invitation = Outputs["renew_invitation"];

const mailOutcomes = {
  sent: { tone: "info", text: msg("The link was mailed to them. You can also pass it on yourself.") },
  not_configured: {
    tone: "info",
    text: msg("No mail went out, because this instance has none set up. Send them the link yourself."),
  },
  failed: { tone: "warning", text: msg("The mail couldn't be sent. Send them the link yourself.") },
} as const;

export function InvitationLinkDialog({ invitation, onClose }: { invitation: Invitation; onClose: () => void }) {
  const t = useT();
  const { email, link, mail, expires_at, inherited_limit_count } = invitation;
  return (
    <ResultDialog
      title={t("Invitation for {email}", { email })}
      description={t("The link is shown only this once. Whoever opens it joins under that address.")}
      wide
      onClose={onClose}
    >
      <CodeBlock code={link} label={t("invitation link")} />
      <p className="text-muted">{t.rich("It works once, until {time}.", { time: <ExactTime at={expires_at} /> })}</p>
      <Notice tone={mailOutcomes[mail].tone}>{t(mailOutcomes[mail].text)}</Notice>
      {inherited_limit_count > 0 && (
        <Notice tone="warning">{describeInheritedLimits(t, email, inherited_limit_count)}</Notice>
      )}
    </ResultDialog>
  );
}
