"use client";

import { organizationSubject } from "@/components/access/subject";
import { organizationTabs } from "@/components/access/subject-tab-params";
import { SubjectTabs } from "@/components/access/subject-tabs";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Page } from "@/components/ui/page";
import { GeneralSettings } from "./general-settings";

export function OrganizationView() {
  const t = useT();
  const { me } = useViewer();
  return (
    <Page
      title={t("Organization")}
      description={t("What holds for everyone in {name}.", { name: me.organization.name })}
    >
      <SubjectTabs
        subject={organizationSubject(me)}
        tabs={organizationTabs}
        ownContent={{ general: <GeneralSettings /> }}
      />
    </Page>
  );
}
