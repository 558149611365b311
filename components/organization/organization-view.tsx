"use client";

import { organizationSubject } from "@/components/access/subject";
import { organizationTabs } from "@/components/access/subject-tab-params";
import { SubjectTabs } from "@/components/access/subject-tabs";
import { useViewer } from "@/components/shell/viewer";
import { Page } from "@/components/ui/page";
import { GeneralSettings } from "./general-settings";

export function OrganizationView() {
  const { me } = useViewer();
  return (
    <Page title="Organization" description={`What holds for everyone in ${me.organization.name}.`}>
      <SubjectTabs
        subject={organizationSubject(me)}
        tabs={organizationTabs}
        ownContent={{ general: <GeneralSettings /> }}
      />
    </Page>
  );
}
