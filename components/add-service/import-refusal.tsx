import type { MouseEvent } from "react";
import { flushSync } from "react-dom";
import { failureOf } from "@/components/api/failure";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { reveal } from "@/components/ui/reveal";
import { TextLink } from "@/components/ui/text-link";

/** Each changes the form, which is then submitted again unless the admin has more to fill in. */
interface Cures {
  onAllowPrivateNetwork?: () => void;
  onUseName?: (name: string) => void;
  onUsePlainApi?: () => void;
}

// The offers are not submit buttons, or Enter in any field would accept them.
const resubmitAfter = (change: () => void) => (event: MouseEvent<HTMLButtonElement>) => {
  const { form } = event.currentTarget;
  flushSync(change);
  form?.requestSubmit();
};

/** Why a service can't be read or saved, with the cure where there is one. */
export function ImportRefusal(props: Cures & { error: unknown }) {
  return (
    <div ref={reveal}>
      <Refusal {...props} />
    </div>
  );
}

function Refusal({ error, onAllowPrivateNetwork, onUseName, onUsePlainApi }: Cures & { error: unknown }) {
  const t = useT();
  const { me } = useViewer();
  const { code, message, details } = failureOf(error);

  if (code === "ADDRESS_NOT_ALLOWED" && details.reason === "private_network" && onAllowPrivateNetwork) {
    const offer = me.is_operator && (
      <Button onClick={resubmitAfter(onAllowPrivateNetwork)}>{t("Allow private network")}</Button>
    );
    return (
      <Notice tone="warning" title={t("This address is on a private network")} action={offer}>
        {offer
          ? t(
              "Toolgate keeps agents away from this machine and its network. As the operator, you can make an exception for this service.",
            )
          : t.rich(
              "Only the operator of this instance can allow that. Ask them to do this, or reach it through a data-plane agent, under <link>Private networks</link>.",
              { link: (text) => <TextLink href="/networks">{text}</TextLink> },
            )}
      </Notice>
    );
  }

  const { suggested_name: name } = details;
  if (typeof name === "string" && onUseName) {
    return (
      <Notice
        tone="warning"
        action={<Button onClick={resubmitAfter(() => onUseName(name))}>{t("Use {name}", { name })}</Button>}
      >
        {message}
      </Notice>
    );
  }

  const offer = details.suggested_kind === "http" && onUsePlainApi && (
    <Button onClick={onUsePlainApi}>{t("Add as a plain API")}</Button>
  );
  return (
    <Notice tone="danger" action={offer}>
      {/* It may quote a program's output. */}
      <p className="whitespace-pre-wrap">
        <Prose text={message} />
      </p>
    </Notice>
  );
}

/** Appears once the offer is taken, so that it can be taken back. */
export function PrivateNetworkChoice({ onRevoke }: { onRevoke: () => void }) {
  const t = useT();
  return <Choice type="checkbox" checked onChange={onRevoke} label={t("Allow this service on a private network")} />;
}
