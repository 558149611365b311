"use client";

import { useQuery } from "@tanstack/react-query";
import { Cable, GraduationCap, Plug } from "lucide-react";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { SettingList, SettingRow } from "@/components/ui/setting-row";

/** For someone who has joined an organization that others set up, until a client of theirs calls. */
export function FirstSteps() {
  const t = useT();
  const hasSkills = useViewer().me.organization.features.includes("skills");
  const latest = useQuery(useTRPC().get_latest_call.queryOptions({}));
  if (latest.data?.call !== null) return null;
  return (
    <section aria-label={t("Get started")}>
      <SettingList>
        <SettingRow
          title={t("Use your team's tools from your AI client")}
          description={t("Give Claude, Cursor, VS Code or Codex one address, and sign in.")}
        >
          <ButtonLink variant="primary" icon={Cable} href="/connect" prefetch={false}>
            {t("Set up your client")}
          </ButtonLink>
        </SettingRow>
        <SettingRow
          title={t("Let it act as you")}
          description={t("Some services, such as Gmail or GitHub, need your own account there.")}
        >
          <ButtonLink icon={Plug} href="/connections" prefetch={false}>
            {t("Connect an account")}
          </ButtonLink>
        </SettingRow>
        {hasSkills && (
          <SettingRow
            title={t("Teach it how you work")}
            description={t("Know-how that agents load when a task needs it.")}
          >
            <ButtonLink icon={GraduationCap} href="/skills?new=true" prefetch={false}>
              {t("Create skill")}
            </ButtonLink>
          </SettingRow>
        )}
      </SettingList>
    </section>
  );
}
