"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { BrandCard, BrandCards } from "@/components/logos/brand-card";
import { secretInput } from "@/components/services/credential-fields";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Fact, Facts } from "@/components/ui/facts";
import { Field } from "@/components/ui/field";
import { Input, Select } from "@/components/ui/input";
import { TextLink } from "@/components/ui/text-link";
import { AddedLink } from "./added-link";
import { directoryParams, registryInput } from "./directory-params";
import { ListedDialog } from "./listed-dialog";
import { OutsideResults, type ResultsProps } from "./outside-results";
import { toRegistrySource, type RegistryServer } from "./registry-source";

export function RegistryResults({ query, noMatches }: ResultsProps) {
  const t = useT();
  const [{ cursor }, setParams] = useQueryStates(directoryParams);
  const [chosen, setChosen] = useState<RegistryServer>();
  const search = useQuery(
    useTRPC().search_mcp_registry.queryOptions(registryInput(query, cursor), { placeholderData: keepPreviousData }),
  );
  return (
    <>
      <OutsideResults search={search} caution={t("Anyone can publish a server here, and writes its description.")}>
        {({ servers, left_out: { not_remote, unusable }, next_cursor }) => (
          <>
            {servers.length === 0 && !next_cursor && noMatches}
            {servers.length > 0 && (
              <BrandCards label={t("Servers")}>
                {servers.map((server, index) => (
                  <ServerCard key={index} server={server} onChoose={() => setChosen(server)} />
                ))}
              </BrandCards>
            )}
            <div className="flex flex-wrap items-center justify-end gap-2">
              <p className="flex-1 basis-64 text-muted">
                {t("The registry searches names only.")}
                {not_remote > 0 &&
                  ` ${t("Left out of this page: {count, plural, one {# program} other {# programs}} to install.", { count: not_remote })}`}
                {unusable > 0 && ` ${t("Left out as withdrawn or malformed: {count, number}.", { count: unusable })}`}
              </p>
              {cursor && <Button onClick={() => void setParams({ cursor: null })}>{t("First page")}</Button>}
              {next_cursor && <Button onClick={() => void setParams({ cursor: next_cursor })}>{t("Next page")}</Button>}
            </div>
          </>
        )}
      </OutsideResults>
      {chosen && <ServerDialog server={chosen} onClose={() => setChosen(undefined)} />}
    </>
  );
}

const titleOf = ({ title, name }: RegistryServer) => title ?? name.replace(/.*\/(?=.)/, "");

function ServerCard({ server, onChoose }: { server: RegistryServer; onChoose: () => void }) {
  const t = useT();
  const [added] = server.added_as;
  return (
    <BrandCard
      name={titleOf(server)}
      subtitle={server.name}
      status={
        <>
          {server.is_deprecated && <Badge tone="warning">{t("Deprecated")}</Badge>}
          {server.blanks.some(({ is_required, is_secret }) => is_required && is_secret) && (
            <Badge>{t("Needs a key")}</Badge>
          )}
        </>
      }
      action={
        added ? (
          <AddedLink service={added} />
        ) : (
          <Button aria-label={t("Preview {title}", { title: titleOf(server) })} onClick={onChoose}>
            {t("Preview")}
          </Button>
        )
      }
    >
      <p>{server.description}</p>
    </BrandCard>
  );
}

function ServerDialog({ server, onClose }: { server: RegistryServer; onClose: () => void }) {
  const t = useT();
  const { website_url, blanks } = server;
  return (
    <ListedDialog
      name={titleOf(server)}
      read={(values) => toRegistrySource(server, (name) => values.text(`blank.${name}`))}
      onClose={onClose}
    >
      <Facts>
        <Fact label={t("Published as")}>
          <code className="text-xs">{server.name}</code>
        </Fact>
        <Fact label={t("Server")}>
          <code className="text-xs">{server.url}</code>
        </Fact>
        <Fact label={t("Headers")}>{server.headers.map(({ name }) => name).join(", ") || null}</Fact>
        <Fact label={t("Website")}>
          {website_url && (
            <TextLink href={website_url} target="_blank" rel="noreferrer">
              {website_url}
            </TextLink>
          )}
        </Fact>
      </Facts>
      {blanks.length > 0 && (
        <p className="text-muted">{t("What you type below is sent to that server when you preview.")}</p>
      )}
      {blanks.map(({ name, description, is_required, is_secret, choices, default: preset }) => {
        const control = { name: `blank.${name}`, required: is_required, defaultValue: preset };
        return (
          <Field key={name} label={name} hint={description} optional={!is_required}>
            {choices ? (
              <Select {...control}>
                {(is_required ? choices : ["", ...choices]).map((choice, index) => (
                  <option key={index}>{choice}</option>
                ))}
              </Select>
            ) : (
              <Input {...control} {...(is_secret && secretInput)} pattern=".*\S.*" />
            )}
          </Field>
        );
      })}
    </ListedDialog>
  );
}
