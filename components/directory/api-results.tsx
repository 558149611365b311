"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import { useT } from "@/components/i18n/use-t";
import { BrandCard, BrandCards } from "@/components/logos/brand-card";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Fact, Facts } from "@/components/ui/facts";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { AddedLink } from "./added-link";
import { apiListInput, directoryParams } from "./directory-params";
import { ListedDialog } from "./listed-dialog";
import { OutsideResults, type ResultsProps } from "./outside-results";

type ListedApi = Outputs["search_apis_guru"]["apis"][number];

export function ApiResults({ query, noMatches }: ResultsProps) {
  const t = useT();
  const [{ page }] = useQueryStates(directoryParams);
  const [chosen, setChosen] = useState<ListedApi>();
  const search = useQuery(
    useTRPC().search_apis_guru.queryOptions(apiListInput(query, page), { placeholderData: keepPreviousData }),
  );
  return (
    <>
      <OutsideResults
        search={search}
        caution={t("APIs.guru collects these descriptions from others, and many are old.")}
      >
        {({ apis, total, left_out }) => (
          <>
            {apis.length === 0 ? (
              noMatches
            ) : (
              <BrandCards label={t("APIs")}>
                {apis.map((api) => (
                  <ApiCard key={api.id} api={api} onChoose={() => setChosen(api)} />
                ))}
              </BrandCards>
            )}
            {left_out.unusable > 0 && (
              <p className="text-muted">
                {t("Left out of the list as malformed: {unusable}.", { unusable: t.number(left_out.unusable) })}
              </p>
            )}
            <UrlPager total={total} />
          </>
        )}
      </OutsideResults>
      {chosen && (
        <ListedDialog
          name={chosen.title ?? chosen.id}
          read={(values) => ({ kind: "openapi", spec_url: chosen.spec_url, url: values.optionalText("url") })}
          onClose={() => setChosen(undefined)}
        >
          <Facts>
            <Fact label={t("Document")}>
              <code className="text-xs">{chosen.spec_url}</code>
            </Fact>
          </Facts>
          <Field label={t("Base URL")} optional hint={t("In place of the one in the document.")}>
            <Input name="url" inputMode="url" />
          </Field>
        </ListedDialog>
      )}
    </>
  );
}

function ApiCard({ api, onChoose }: { api: ListedApi; onChoose: () => void }) {
  const t = useT();
  const { id, title = id, description, updated_at, added_as } = api;
  return (
    <BrandCard
      name={title}
      subtitle={id}
      status={updated_at && <Badge>{t("Updated {date}", { date: updated_at.slice(0, 10) })}</Badge>}
      action={
        added_as[0] ? (
          <AddedLink service={added_as[0]} />
        ) : (
          <Button aria-label={t("Preview {title}", { title })} onClick={onChoose}>
            {t("Preview")}
          </Button>
        )
      }
    >
      <p>{description}</p>
    </BrandCard>
  );
}
