"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowLeft, Blocks } from "lucide-react";
import { useQueryStates } from "nuqs";
import { pageSize } from "@/components/api/paging";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Member } from "@/components/api/types";
import { accessInput, memberParams } from "@/components/members/member-params";
import { useViewer } from "@/components/shell/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import { DataTable } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Toolbar } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { SearchInput } from "@/components/ui/search-input";
import { accessColumns } from "./access-columns";

const noServices = (
  <EmptyState
    icon={Blocks}
    title="Nothing to grant yet"
    action={<ButtonLink href="/services?new=true">Add service</ButtonLink>}
  >
    Once a service has tools, you can allow or deny them here.
  </EmptyState>
);

/** One member's verdict for each service, or for each tool of the service that is open. */
export function AccessTable({ member }: { member: Member }) {
  const trpc = useTRPC();
  const { me } = useViewer();
  const [params, setParams] = useQueryStates(memberParams);
  const { service, q, page } = params;
  const list = useQuery(
    trpc.list_user_access.queryOptions(accessInput(member.user_id, params), { placeholderData: keepPreviousData }),
  );
  const openService = (name: string | null) => void setParams({ service: name, q: null, page: null });
  // Only an owner can act on an owner.
  const editedUserId = me.role === "owner" || member.role !== "owner" ? member.user_id : undefined;

  return (
    <>
      <Toolbar>
        {service && (
          <Button icon={ArrowLeft} onClick={() => openService(null)}>
            All services
          </Button>
        )}
        <SearchInput
          label={service ? `Filter tools of ${service}` : "Filter services"}
          value={q}
          onChange={(text) => void setParams({ q: text, page: null }, { history: "replace" })}
        />
        <p className="text-xs text-muted lg:ml-auto">
          {service
            ? "A tool's override outranks the one for its service."
            : "Open a service to allow or deny single tools."}
        </p>
      </Toolbar>
      <QueryView query={list}>
        {({ access, total }) => {
          // From the rows, which lag behind the address while the next ones load.
          const type = access[0]?.type ?? "service";
          return (
            <DataTable
              label={type === "tool" ? "Access by tool" : "Access by service"}
              rows={access}
              rowId={(row) => row.name}
              columns={accessColumns(type, editedUserId)}
              onOpen={type === "service" ? (row) => openService(row.name) : undefined}
              empty={
                q || total > 0 ? <NoMatches onClear={() => void setParams({ q: null, page: null })} /> : noServices
              }
              footer={
                <Pager
                  page={page}
                  pageSize={pageSize}
                  total={total}
                  onChange={(next) => void setParams({ page: next })}
                />
              }
            />
          );
        }}
      </QueryView>
    </>
  );
}
