"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { MemberFilter } from "@/components/pickers/picker-filters";
import { useViewer } from "@/components/shell/viewer";
import { NoMatches } from "@/components/ui/empty-state";
import { FilterSelect } from "@/components/ui/filter-select";
import { Toolbar } from "@/components/ui/page";
import { ConnectionList } from "./connection-list";
import { connectionParams, everyoneInput, type Connectable } from "./connection-params";

const ownerships = (t: Translate) =>
  [
    { value: "any", label: t("Personal and shared") },
    { value: "personal", label: t("Personal") },
    { value: "shared", label: t("Shared") },
  ] as const;

/** The organization's connections: all of them, or those of the service in the address. */
export function EveryonesConnections({ service }: { service?: Connectable }) {
  const t = useT();
  const { may } = useViewer();
  const [params, setParams] = useQueryStates(connectionParams);
  const { member, ownership, page } = params;
  const list = useQuery(
    useTRPC().list_all_connections.queryOptions(everyoneInput(params), { placeholderData: keepPreviousData }),
  );
  const isFiltered = member !== "" || ownership !== "any" || page > 1;
  return (
    <>
      {(isFiltered || list.data?.total !== 0) && (
        <Toolbar>
          {may("members:Read") && (
            <MemberFilter
              label={t("Member")}
              anyLabel={t("Any member")}
              value={member}
              onChange={(id) => void setParams({ member: id, page: null })}
            />
          )}
          <FilterSelect
            label={t("Ownership")}
            value={ownership}
            options={ownerships(t)}
            onChange={(next) => void setParams({ ownership: next, page: null })}
          />
        </Toolbar>
      )}
      <QueryView query={list}>
        {({ connections, total }) =>
          connections.length > 0 ? (
            <>
              <ConnectionList label={t("Everyone's connections")} connections={connections} service={service} />
              <UrlPager total={total} />
            </>
          ) : isFiltered ? (
            <NoMatches onClear={() => void setParams({ member: null, ownership: null, page: null })} />
          ) : (
            <p className="rounded-lg border p-4 text-muted">{t("Nobody has connected an account yet.")}</p>
          )
        }
      </QueryView>
    </>
  );
}
