import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/time";
import { Publisher } from "./app-identity";
import type { Authorization } from "./authorization";

const returnWarnings = {
  web: undefined,
  loopback: msg(
    "The answer goes to a program on this computer. Any program there could have asked, so allow only what you just started.",
  ),
  app: msg("The answer goes to whichever app on this computer opens such links. Allow only what you just started."),
};

const deviceWarning = msg(
  "Allow only if you started this yourself and your device shows this code. If someone sent you the code or this link, deny: they would act as you.",
);

/** Who is asking, as far as the gateway can tell. */
export function Requester({ authorization }: { authorization: Authorization }) {
  const t = useT();
  const { client, returns_to, returns_to_kind, device } = authorization;
  const askedAt = device && <RelativeTime at={device.requested_at} />;
  const warning = device ? deviceWarning : returns_to_kind && returnWarnings[returns_to_kind];
  return (
    <>
      {device && <p className="text-center font-mono text-xl font-semibold tracking-widest">{device.user_code}</p>}
      <Facts>
        <Fact label={t("Publisher")}>
          <Publisher host={client.verified_host} />
        </Fact>
        <Fact label={t("Returns to")}>{returns_to && <strong className="font-semibold">{returns_to}</strong>}</Fact>
        <Fact label={t("Asked")}>
          {device?.source_address
            ? t.rich("{time}, from {address}", { time: askedAt, address: device.source_address })
            : askedAt}
        </Fact>
      </Facts>
      {warning && <Notice tone="warning">{t(warning)}</Notice>}
    </>
  );
}
