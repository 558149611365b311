"use client";

import { CircleAlert, Compass, Lock } from "lucide-react";
import { useT } from "@/components/i18n/use-t";
import { Button, ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";

function HomeLink() {
  const t = useT();
  return <ButtonLink href="/">{t("Go to Home")}</ButtonLink>;
}

export function PageNotFound() {
  const t = useT();
  return (
    <EmptyState icon={Compass} title={t("Page not found")} titleAs="h1" action={<HomeLink />}>
      {t("It may have been deleted, or belong to another organization.")}
    </EmptyState>
  );
}

export function PageNotAllowed() {
  const t = useT();
  return (
    <EmptyState icon={Lock} title={t("You can't open this page")} titleAs="h1" action={<HomeLink />}>
      {t("Your role doesn't cover it. Ask an admin of this organization if you need it.")}
    </EmptyState>
  );
}

export function PageFailed({ error }: { error: Error & { digest?: string } }) {
  const t = useT();
  return (
    <EmptyState
      icon={CircleAlert}
      title={t("This page couldn't be shown")}
      titleAs="h1"
      action={<Button onClick={() => location.reload()}>{t("Reload")}</Button>}
    >
      {error.digest
        ? t("Something went wrong in Toolgate. The server's log has the cause, under {digest}.", {
            digest: error.digest,
          })
        : t("Something went wrong in Toolgate.")}
    </EmptyState>
  );
}
