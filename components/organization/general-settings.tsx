"use client";

import { useState } from "react";
import { useT } from "@/components/i18n/use-t";
import { RetentionSettings } from "@/components/retention/retention-settings";
import { useViewer } from "@/components/shell/viewer";
import { PublishingSetting } from "@/components/skills/sharing/publishing-setting";
import { Button } from "@/components/ui/button";
import { CopyableId } from "@/components/ui/copy-button";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { ForceConfirmationDialog, KeyLifetimeDialog, RenameOrganizationDialog } from "./setting-dialogs";

export function GeneralSettings() {
  const t = useT();
  const { me } = useViewer();
  const { name, organization_id, max_key_lifetime_days: maxDays, force_confirmation: isForced } = me.organization;
  const [dialog, setDialog] = useState<"name" | "lifetime" | "confirmation">();
  const close = () => setDialog(undefined);
  const opener = (opened: typeof dialog, label: string) =>
    me.role === "owner" && <Button onClick={() => setDialog(opened)}>{label}</Button>;
  return (
    <>
      <SettingList>
        <SettingRow title={t("Name")} description={name}>
          {opener("name", t("Rename"))}
        </SettingRow>
        <SettingRow
          title={t("Longest key lifetime")}
          description={
            maxDays
              ? t("Every key expires within {count, plural, one {# day} other {# days}}.", { count: maxDays })
              : t("No limit: a key may never expire.")
          }
        >
          {opener("lifetime", maxDays ? t("Change limit") : t("Set a limit"))}
        </SettingRow>
        <SettingRow
          title={t("Confirmation of writes")}
          description={isForced ? t("Forced: every write needs one, whatever its key says.") : t("Each key decides.")}
        >
          {opener("confirmation", isForced ? t("Let each key decide") : t("Force on all keys"))}
        </SettingRow>
        <SettingRow title="ID" description={t("Names the organization in rules and policies set through the API.")}>
          <CopyableId id={organization_id} label={t("organization ID")} />
        </SettingRow>
      </SettingList>
      <RetentionSettings />
      {me.role !== "owner" && <p className="text-muted">{t("Only an owner can change these.")}</p>}
      <SettingList>
        <PublishingSetting />
      </SettingList>
      {dialog === "name" && <RenameOrganizationDialog onClose={close} />}
      {dialog === "lifetime" && <KeyLifetimeDialog onClose={close} />}
      {dialog === "confirmation" && <ForceConfirmationDialog onClose={close} />}
    </>
  );
}
