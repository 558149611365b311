"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowLeft, Blocks, SearchX, SlidersHorizontal } from "lucide-react";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { policyListHref } from "@/components/policies/policy-params";
import { useViewer } from "@/components/shell/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Toolbar } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { Segmented } from "@/components/ui/segmented";
import { useDebounced } from "@/components/ui/use-debounced";
import { accessInput, accessParams, clearedTabParams } from "./access-params";
import { AccessTable } from "./access-table";
import { OpenServiceBar } from "./open-service-bar";
import { mayActOn, type Subject } from "./subject";

const listOptions = [
  { value: "services", label: "Services" },
  { value: "tools", label: "All tools" },
] as const;

const hints = {
  member: "Their own override outranks their groups' rules, and a tool's outranks its service's.",
  group: "As it holds for a plain member of this group alone.",
  organization: "A denial here holds for everyone, owners too.",
} satisfies Record<Subject["type"], string>;

/** The verdict for each service, and for the tools of one service or of all. Only the page on screen is loaded. */
export function AccessTree({ subject }: { subject: Subject }) {
  const trpc = useTRPC();
  const { me, may } = useViewer();
  const [params, setParams] = useQueryStates(accessParams);
  const { service, list, q } = params;
  const input = accessInput(subject.id, { ...params, q: useDebounced(q) });
  const access = useQuery(trpc.list_user_access.queryOptions(input, { placeholderData: keepPreviousData }));
  const openService = (name: string | null) => void setParams({ ...clearedTabParams, service: name });
  const mayEdit = may("tool-permissions:ManageOthers") && mayActOn(me, subject);

  return (
    <>
      <Toolbar>
        {service ? (
          <Button icon={ArrowLeft} onClick={() => openService(null)}>
            All services
          </Button>
        ) : (
          <Segmented
            label="List"
            value={list}
            options={listOptions}
            onChange={(next) => void setParams({ list: next, page: null })}
          />
        )}
        <SearchInput
          label={service ? `Filter tools of ${service}` : list === "tools" ? "Search all tools" : "Filter services"}
          value={q}
          onChange={(text) => void setParams({ q: text, page: null }, { history: "replace" })}
        />
        <ButtonLink
          variant="ghost"
          icon={SlidersHorizontal}
          href={policyListHref(subject.id)}
          prefetch={false}
          className="ml-auto max-sm:hidden"
        >
          Parameter policies
        </ButtonLink>
      </Toolbar>
      <p className="text-xs text-muted">{hints[subject.type]}</p>
      {service && <OpenServiceBar subject={subject} service={service} mayEdit={mayEdit} />}
      <QueryView query={access}>
        {(loaded) => (
          <AccessTable
            key={`${list} ${service}`}
            subject={subject}
            mayEdit={mayEdit}
            list={loaded}
            onOpenService={openService}
            input={input}
            empty={<NoRows />}
          />
        )}
      </QueryView>
    </>
  );
}

function NoRows() {
  const mayAddService = useViewer().may("services:Manage");
  const [{ service, list, q, page }, setParams] = useQueryStates(accessParams);
  if (q && !service && list === "services" && page === 1) {
    const searchTools = <Button onClick={() => void setParams({ list: "tools" })}>Search all tools</Button>;
    return (
      <EmptyState icon={SearchX} title="No such service" action={searchTools}>
        It may be the name of a tool.
      </EmptyState>
    );
  }
  if (q || page > 1) return <NoMatches onClear={() => void setParams({ q: null, page: null })} />;
  return (
    <EmptyState
      icon={Blocks}
      title="Nothing to grant yet"
      action={mayAddService && <ButtonLink href="/services?new=true">Add service</ButtonLink>}
    >
      Once a service has tools, they are allowed or denied here.
    </EmptyState>
  );
}
