"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Pencil, Plus } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { EmptyList } from "@/components/api/list-empty";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { OrganizationRow, Plan } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { PlanCards } from "@/components/plans/plan-cards";
import { planNames, planTitles } from "@/components/plans/plan-names";
import { NewOrganizationDialog } from "@/components/shell/new-organization-dialog";
import { Button, IconButton } from "@/components/ui/button";
import { DataTable } from "@/components/ui/data-table";
import { NoMatches } from "@/components/ui/empty-state";
import { FilterSelect } from "@/components/ui/filter-select";
import { Page, Section, Toolbar } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { useDebounced } from "@/components/ui/use-debounced";
import { ChangePlanDialog } from "./change-plan-dialog";
import { EditPlanDialog } from "./edit-plan-dialog";
import { organizationColumns } from "./organization-columns";
import { organizationListInput, organizationListParams } from "./organization-params";

const planChoices = (t: Translate) => [
  { value: "any", label: t("Any plan") } as const,
  ...planNames.map((plan) => ({ value: plan, label: planTitles[plan] })),
];

export function OrganizationsView() {
  const t = useT();
  const trpc = useTRPC();
  const dialog = useCreateDialog();
  const [changing, setChanging] = useState<OrganizationRow>();
  const [editing, setEditing] = useState<Plan>();
  const [params, setParams] = useQueryStates(organizationListParams);
  const input = organizationListInput({ ...params, q: useDebounced(params.q) });
  const list = useQuery(trpc.list_organizations.queryOptions(input, { placeholderData: keepPreviousData }));

  return (
    <Page
      title={t("All organizations")}
      description={t("Every organization of this instance. Only you, its operator, see this page.")}
      actions={
        <Button variant="primary" icon={Plus} onClick={dialog.open}>
          {t("Create organization")}
        </Button>
      }
    >
      <Toolbar>
        <SearchInput
          label={t("Search organizations")}
          value={params.q}
          onChange={(q) => void setParams({ q, page: null })}
        />
        <FilterSelect
          label={t("Plan")}
          value={params.plan}
          options={planChoices(t)}
          onChange={(plan) => void setParams({ plan, page: null })}
        />
      </Toolbar>
      <UnreadableParams params={organizationListParams} />
      <QueryView query={list}>
        {({ organizations, total }) => (
          <DataTable
            label={t("Organizations")}
            rows={organizations}
            rowId={(row) => row.organization_id}
            columns={organizationColumns(t, setChanging)}
            empty={
              <EmptyList total={total}>
                <NoMatches onClear={() => void setParams(null)} />
              </EmptyList>
            }
            footer={<UrlPager total={total} />}
          />
        )}
      </QueryView>
      <Section title={t("Plans")}>
        <PlanCards
          action={(plan) => (
            <IconButton
              icon={Pencil}
              label={t("Edit {name}", { name: planTitles[plan.plan] })}
              onClick={() => setEditing(plan)}
            />
          )}
        />
      </Section>
      {dialog.isOpen && <NewOrganizationDialog onClose={dialog.close} />}
      {changing && <ChangePlanDialog organization={changing} onClose={() => setChanging(undefined)} />}
      {editing && <EditPlanDialog plan={editing} onClose={() => setEditing(undefined)} />}
    </Page>
  );
}
