"use client";

import { useState } from "react";
import { RetentionSettings } from "@/components/retention/retention-settings";
import { useViewer } from "@/components/shell/viewer";
import { PublishingSetting } from "@/components/skills/sharing/publishing-setting";
import { Button } from "@/components/ui/button";
import { CopyableId } from "@/components/ui/copy-button";
import { formatCount } from "@/components/ui/format";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { ForceConfirmationDialog, KeyLifetimeDialog, RenameOrganizationDialog } from "./setting-dialogs";

export function GeneralSettings() {
  const { me } = useViewer();
  const { name, organization_id, max_key_lifetime_days: maxDays, force_confirmation: isForced } = me.organization;
  const [dialog, setDialog] = useState<"name" | "lifetime" | "confirmation">();
  const close = () => setDialog(undefined);
  const opener = (opened: typeof dialog, label: string) =>
    me.role === "owner" && <Button onClick={() => setDialog(opened)}>{label}</Button>;
  return (
    <>
      <SettingList>
        <SettingRow title="Name" description={name}>
          {opener("name", "Rename")}
        </SettingRow>
        <SettingRow
          title="Longest key lifetime"
          description={
            maxDays ? `Every key expires within ${formatCount(maxDays, "day")}.` : "No limit: a key may never expire."
          }
        >
          {opener("lifetime", maxDays ? "Change limit" : "Set a limit")}
        </SettingRow>
        <SettingRow
          title="Confirmation of writes"
          description={isForced ? "Forced: every write needs one, whatever its key says." : "Each key decides."}
        >
          {opener("confirmation", isForced ? "Let each key decide" : "Force on all keys")}
        </SettingRow>
        <SettingRow title="ID" description="Names the organization in rules and policies set through the API.">
          <CopyableId id={organization_id} label="organization ID" />
        </SettingRow>
      </SettingList>
      <RetentionSettings />
      {me.role !== "owner" && <p className="text-muted">Only an owner can change these.</p>}
      <SettingList>
        <PublishingSetting />
      </SettingList>
      {dialog === "name" && <RenameOrganizationDialog onClose={close} />}
      {dialog === "lifetime" && <KeyLifetimeDialog onClose={close} />}
      {dialog === "confirmation" && <ForceConfirmationDialog onClose={close} />}
    </>
  );
}
