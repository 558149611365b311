import type { Outputs } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { PeekSection } from "@/components/ui/peek-panel";
import { ExactTime } from "@/components/ui/time";
import { networkLabel } from "@/server/providers/x402/chains";

const statuses = {
  settled: { tone: "success", label: msg("Settled"), meaning: msg("The service reports that the transfer is done.") },
  unconfirmed: {
    tone: "warning",
    label: msg("Unconfirmed"),
    meaning: msg("The service got the signed payment and confirmed no transfer. It counts as spent."),
  },
  not_sent: { tone: "neutral", label: msg("Not sent"), meaning: msg("It was signed, but never left Toolgate.") },
} as const;

export function LogPayment({ payment }: { payment: NonNullable<Outputs["get_tool_log"]["payment"]> }) {
  const t = useT();
  const { tone, label, meaning } = statuses[payment.status];
  return (
    <PeekSection title={t("x402 payment")}>
      <Facts>
        <Fact label={t("Status")}>
          <Badge tone={tone}>{t(label)}</Badge>
          <p className="mt-1 text-xs text-muted">{t(meaning)}</p>
        </Fact>
        <Fact label={t("Amount")}>
          {t("{amount} USDC on {network}", { amount: payment.amount_usdc, network: networkLabel(payment.network) })}
        </Fact>
        <Fact label={t("Payee")}>
          <CopyableId id={payment.pay_to} label={t("payee")} />
        </Fact>
        <Fact label={t("Transaction")}>
          {payment.transaction && <CopyableId id={payment.transaction} label={t("transaction")} />}
        </Fact>
        <Fact label={t("Nonce")}>
          <CopyableId id={payment.nonce} label={t("nonce")} />
        </Fact>
        <Fact label={t("Valid until")}>
          {payment.status === "unconfirmed" && <ExactTime at={payment.valid_before} />}
        </Fact>
      </Facts>
    </PeekSection>
  );
}
