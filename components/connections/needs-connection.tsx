import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { connectionsHref } from "./connection-params";

/** Leads to where the service is connected. The hosted AI has a model instead, on a page that few may open. */
export function NeedsConnection({ service }: { service: string }) {
  const t = useT();
  const isHosted = service === "ai";
  const mayFix = useViewer().may(isHosted ? "ai:Manage" : undefined);
  const action = mayFix && (
    <ButtonLink href={connectionsHref(service)} prefetch={false}>
      {isHosted ? t("Set the model") : t("Connect {name}", { name: service })}
    </ButtonLink>
  );
  return (
    <Notice tone="info" action={action}>
      {isHosted
        ? t("These tools need your organization's model, which an owner sets under Hosted AI.")
        : t("This service's tools need a connection that you can use.")}
    </Notice>
  );
}
