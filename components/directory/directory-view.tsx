"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CloudOff } from "lucide-react";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Page } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { Tabs } from "@/components/ui/tabs";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useDebounced } from "@/components/ui/use-debounced";
import { ApiResults } from "./api-results";
import { directoryParams } from "./directory-params";
import { RegistryResults } from "./registry-results";
import { VendorCards } from "./vendor-cards";

export function DirectoryView() {
  const t = useT();
  const [{ source, q }, setParams] = useQueryStates(directoryParams);
  const query = useDebounced(q.trim());
  const directory = useQuery(useTRPC().list_directory.queryOptions({ query }, { placeholderData: keepPreviousData }));
  const search = (text: string) => void setParams({ q: text, page: null, cursor: null }, { history: "replace" });
  const results = { query, noMatches: <NoMatches onClear={() => search("")} /> };

  return (
    <Page
      title={t("Directory")}
      description={t("MCP servers and APIs that you can add. Only admins may use one until you open it to others.")}
      actions={<ButtonLink href="/services?new=true">{t("Add by address")}</ButtonLink>}
    >
      <UnreadableParams params={directoryParams} />
      <SearchInput label={t("Search the directory")} value={q} onChange={search} />
      <QueryView query={directory}>
        {({ servers, can_search }) => (
          <Tabs
            label={t("Source")}
            value={source}
            onChange={(next) => void setParams({ source: next, page: null, cursor: null })}
            tabs={[
              {
                value: "vendors",
                label: t("Vendors' servers"),
                content: servers.length > 0 ? <VendorCards vendors={servers} /> : results.noMatches,
              },
              {
                value: "registry",
                label: t("MCP Registry"),
                content: can_search.mcp_registry ? (
                  <RegistryResults {...results} />
                ) : (
                  <TurnedOff title={t("The MCP Registry is turned off")} variable="TOOLGATE_MCP_REGISTRY_URL" />
                ),
              },
              {
                value: "apis",
                label: "APIs.guru",
                content: can_search.apis_guru ? (
                  <ApiResults {...results} />
                ) : (
                  <TurnedOff title={t("APIs.guru is turned off")} variable="TOOLGATE_APIS_GURU_URL" />
                ),
              },
            ]}
          />
        )}
      </QueryView>
    </Page>
  );
}

function TurnedOff({ title, variable }: { title: string; variable: string }) {
  const t = useT();
  return (
    <EmptyState icon={CloudOff} title={title}>
      {t.rich("The operator of this instance can turn it on, or name a mirror, with {variable}.", {
        variable: <code className="text-xs">{variable}</code>,
      })}
    </EmptyState>
  );
}
