"use client";

import { AuthCard } from "@/components/auth/auth-card";
import { useT } from "@/components/i18n/use-t";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";

interface RequestProblemProps {
  problem: string;
  /** Tells the client of the failure. It is never followed unasked, since anyone can register an address. */
  returnUrl?: string | null;
  returnsTo?: string | null;
}

export function RequestProblem({ problem, returnUrl, returnsTo }: RequestProblemProps) {
  const t = useT();
  return (
    <AuthCard title={t("This app can't be connected")} description={t("It was given no access.")}>
      <div className="flex flex-col gap-4">
        <Notice tone="danger">{problem}</Notice>
        <p className="flex flex-col items-center gap-2 wrap-anywhere">
          {returnUrl && <TextLink href={returnUrl}>{t("Return to {address}", { address: returnsTo ?? "" })}</TextLink>}
          <TextLink href="/connect">{t("How to connect a client")}</TextLink>
        </p>
      </div>
    </AuthCard>
  );
}
