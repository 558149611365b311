"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Blocks, SearchX } from "lucide-react";
import { useQueryStates, type inferParserType } from "nuqs";
import { memo } from "react";
import { EmptyList } from "@/components/api/list-empty";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { accessInput, accessParams } from "./access-params";
import { AccessTable } from "./access-table";
import type { Subject } from "./subject";

interface AccessListProps extends inferParserType<typeof accessParams> {
  subject: Subject;
  mayEdit: boolean;
  onOpenService: (name: string) => void;
}

/** Memoized, so that a keystroke in the search doesn't redraw a page of switches. */
export const AccessList = memo(function AccessList({ subject, mayEdit, onOpenService, ...params }: AccessListProps) {
  const input = accessInput(subject.id, params);
  const access = useQuery(useTRPC().list_user_access.queryOptions(input, { placeholderData: keepPreviousData }));
  return (
    <QueryView query={access}>
      {(loaded) => (
        <AccessTable
          key={`${params.list} ${params.service}`}
          subject={subject}
          mayEdit={mayEdit}
          list={loaded}
          onOpenService={onOpenService}
          input={input}
          empty={
            <EmptyList total={loaded.total}>
              <NoRows />
            </EmptyList>
          }
        />
      )}
    </QueryView>
  );
});

function NoRows() {
  const t = useT();
  const mayAddService = useViewer().may("services:Manage");
  const [{ service, list, q }, setParams] = useQueryStates(accessParams);
  if (q && !service && list === "services") {
    const searchTools = <Button onClick={() => void setParams({ list: "tools" })}>{t("Search all tools")}</Button>;
    return (
      <EmptyState icon={SearchX} title={t("No such service")} action={searchTools}>
        {t("It may be the name of a tool.")}
      </EmptyState>
    );
  }
  if (q) return <NoMatches onClear={() => void setParams({ q: null, page: null })} />;
  return (
    <EmptyState
      icon={Blocks}
      title={t("Nothing to grant yet")}
      action={mayAddService && <ButtonLink href="/services?new=true">{t("Add service")}</ButtonLink>}
    >
      {t("Once a service has tools, they are allowed or denied here.")}
    </EmptyState>
  );
}
