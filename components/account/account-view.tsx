"use client";

import { useState } from "react";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { LinkedIdentities } from "@/components/sso/linked-identities";
import { Button } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { ChangePasswordDialog } from "./change-password-dialog";

export function AccountView() {
  const t = useT();
  const { me } = useViewer();
  const [isChanging, setChanging] = useState(false);
  return (
    <Page title={t("Your account")} description={t("How you sign in, in every organization that you belong to.")}>
      <SettingList>
        <SettingRow title={t("Email")} description={me.email} />
        <SettingRow
          title={t("Password")}
          description={
            me.has_password ? t("Only you can change it.") : t("You have none: you sign in through single sign-on.")
          }
        >
          {me.has_password && <Button onClick={() => setChanging(true)}>{t("Change password")}</Button>}
        </SettingRow>
      </SettingList>
      <LinkedIdentities />
      {isChanging && <ChangePasswordDialog onClose={() => setChanging(false)} />}
    </Page>
  );
}
