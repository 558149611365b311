"use client";

import { ArrowLeft, SlidersHorizontal } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useCallback } from "react";
import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { policyListHref } from "@/components/policies/policy-params";
import { useViewer } from "@/components/shell/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import { Toolbar } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { Segmented } from "@/components/ui/segmented";
import { useDebounced } from "@/components/ui/use-debounced";
import { AccessList } from "./access-list";
import { accessParams, clearedTabParams } from "./access-params";
import { OpenServiceBar } from "./open-service-bar";
import { mayActOn, type Subject } from "./subject";

const listOptions = (t: Translate) =>
  [
    { value: "services", label: t("Services") },
    { value: "tools", label: t("All tools") },
  ] as const;

const hints = {
  member: msg("Their own override outranks their groups' rules, and a tool's outranks its service's."),
  group: msg("As it holds for a plain member of this group alone."),
  organization: msg("A denial here holds for everyone, owners too."),
} satisfies Record<Subject["type"], Message>;

/** The verdict for each service, and for the tools of one service or of all. Only the page on screen is loaded. */
export function AccessTree({ subject }: { subject: Subject }) {
  const t = useT();
  const { me, may } = useViewer();
  const [params, setParams] = useQueryStates(accessParams);
  const { service, list, q } = params;
  const settledQuery = useDebounced(q);
  const openService = useCallback(
    (name: string | null) => void setParams({ ...clearedTabParams, service: name }),
    [setParams],
  );
  const mayEdit = may("tool-permissions:ManageOthers") && mayActOn(me, subject);

  return (
    <>
      <Toolbar>
        {service ? (
          <Button icon={ArrowLeft} onClick={() => openService(null)}>
            {t("All services")}
          </Button>
        ) : (
          <Segmented
            label={t("List")}
            value={list}
            options={listOptions(t)}
            onChange={(next) => void setParams({ list: next, page: null })}
          />
        )}
        <SearchInput
          label={
            service
              ? t("Search tools of {service}", { service })
              : list === "tools"
                ? t("Search all tools")
                : t("Search services")
          }
          value={q}
          onChange={(text) => void setParams({ q: text, page: null }, { history: "replace" })}
        />
        <ButtonLink
          variant="ghost"
          icon={SlidersHorizontal}
          href={policyListHref(subject.id)}
          prefetch={false}
          className="sm:ml-auto"
        >
          {t("Parameter policies")}
        </ButtonLink>
      </Toolbar>
      <p className="text-xs text-muted">{t(hints[subject.type])}</p>
      {service && <OpenServiceBar subject={subject} service={service} mayEdit={mayEdit} />}
      <AccessList {...params} q={settledQuery} subject={subject} mayEdit={mayEdit} onOpenService={openService} />
    </>
  );
}
