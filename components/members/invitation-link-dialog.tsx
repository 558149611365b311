import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { CodeBlock } from "@/components/ui/code-block";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { ResultDialog } from "@/components/ui/result-dialog";
import { ExactTime } from "@/components/ui/time";
import { describeInheritedLimits } from "./inherited-limits";

export interface Invited {
  invitations: Outputs["renew_invitation"][];
  failures?: { email: string; message: string }[];
}

const mailOutcomes = [
  {
    mail: "sent",
    tone: "info",
    text: msg("Mailed to {count, plural, one {# person} other {# people}}. You can also pass a link on yourself."),
  },
  {
    mail: "not_configured",
    tone: "info",
    text: msg("No mail went out, because this instance has none set up. Send each person their link yourself."),
  },
  {
    mail: "failed",
    tone: "warning",
    text: msg("The mail to {emails} couldn't be sent. Send them their link yourself."),
  },
] as const;

export function InvitationLinkDialog({ invitations, failures = [], onClose }: Invited & { onClose: () => void }) {
  const t = useT();
  const [first] = invitations;
  if (!first) return null;
  const count = invitations.length;
  const isSingle = count + failures.length === 1;
  const limited = invitations.find(({ inherited_limit_count }) => inherited_limit_count > 0);
  return (
    <ResultDialog
      title={
        isSingle
          ? t("Invitation for {email}", { email: first.email })
          : t("Invited {count, plural, one {# person} other {# people}}", { count })
      }
      description={t("A link is shown only this once. Whoever opens it joins under its address.")}
      wide
      onClose={onClose}
    >
      <NotInvited failures={failures} />
      {isSingle ? (
        <CodeBlock code={first.link} label={t("invitation link")} />
      ) : (
        // With tabs, so that it pastes into a spreadsheet as two columns.
        <CodeBlock
          code={invitations.map(({ email, link }) => `${email}\t${link}`).join("\n")}
          label={t("invitation links")}
        />
      )}
      <p className="text-muted">
        {t.rich("A link works once, until {time}.", { time: <ExactTime at={first.expires_at} /> })}
      </p>
      {mailOutcomes.map(({ mail, tone, text }) => {
        const emails = invitations.filter((one) => one.mail === mail).map(({ email }) => email);
        return (
          emails.length > 0 && (
            <Notice key={mail} tone={tone}>
              {t(text, { count: emails.length, emails: t.list(emails) })}
            </Notice>
          )
        );
      })}
      {limited && (
        <Notice tone="warning">
          {describeInheritedLimits(t, isSingle ? limited.email : t("Each of them"), limited.inherited_limit_count)}
        </Notice>
      )}
    </ResultDialog>
  );
}

export function NotInvited({ failures }: Required<Pick<Invited, "failures">>) {
  const t = useT();
  if (failures.length === 0) return null;
  return (
    <Notice tone="danger" title={t("{count, number} not invited", { count: failures.length })}>
      <ul tabIndex={0} className="max-h-40 overflow-y-auto">
        {failures.map(({ email, message }, index) => (
          <li key={index}>
            <Prose text={message.includes(email) ? message : `${email}: ${message}`} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}
