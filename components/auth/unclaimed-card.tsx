"use client";

import { useT } from "@/components/i18n/use-t";
import { AuthCard } from "./auth-card";

export function UnclaimedCard() {
  const t = useT();
  return (
    <AuthCard title={t("Finish setting up Toolgate")} description={t("This instance has no account yet.")}>
      <p>
        {t(
          "Open the setup link that the server printed when it started. It creates the first account, and works once.",
        )}
      </p>
      <p className="mt-3 text-muted">{t("Lost it? Restart the server, and it prints the link again.")}</p>
    </AuthCard>
  );
}
