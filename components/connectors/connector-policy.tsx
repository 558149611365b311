"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { useState } from "react";
import { toast } from "sonner";
import { failureMessageOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Service } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Fact, Facts } from "@/components/ui/facts";
import { Form } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import type { DataPolicy } from "@/server/providers/connectors/connector";
import { connectorKinds, type ConnectorKind } from "@/server/providers/connectors/kinds";
import { connectorLimits } from "@/server/providers/connectors/limits";
import { BoundFields, TableChoices } from "./policy-fields";
import { TryQuery } from "./try-query";

interface ConnectorPolicyProps {
  service: Service;
  kind: ConnectorKind;
}

/** What a connector's tools may reach, and a box to see the effect. */
export function ConnectorPolicy({ service, kind }: ConnectorPolicyProps) {
  const t = useT();
  const mayEdit = useViewer().may("services:Manage");
  if (!mayEdit) return <PolicyFacts service={service} kind={kind} />;
  return (
    <>
      <PolicyForm service={service} kind={kind} />
      {connectorKinds[kind].isDatabase && (
        <Section title={t("Try a query")}>
          <TryQuery service={service.name} />
        </Section>
      )}
    </>
  );
}

function PolicyFacts({ service: { access_policy: policy = {} }, kind }: ConnectorPolicyProps) {
  const t = useT();
  const { isDatabase, restricts } = connectorKinds[kind];
  const { usualRows, mostRows } = connectorLimits;
  const writes = { consent: t("Each needs a confirmation"), allowed: t("Allowed") };
  return (
    <div className="rounded-lg border p-4">
      <Facts>
        <Fact label={t("Tables")}>
          {restricts && (policy.tables ? policy.tables.join(", ") || t("None") : t("All"))}
        </Fact>
        <Fact label={t("Masked|columns")}>
          {restricts && (policy.masked_columns?.join(", ") ?? t("Nothing|masked"))}
        </Fact>
        <Fact label={t("Row cap")}>
          {policy.max_rows ??
            t("{usualRows, number}, or up to {mostRows, number} if a call asks", { usualRows, mostRows })}
        </Fact>
        <Fact label={t("Writes")}>{isDatabase && !policy.writes ? t("None") : writes[policy.writes ?? "consent"]}</Fact>
      </Facts>
    </div>
  );
}

function PolicyForm({ service, kind }: ConnectorPolicyProps) {
  const t = useT();
  const trpc = useTRPC();
  const hasTables = connectorKinds[kind].restricts !== undefined;
  const outline = useQuery(
    trpc.list_service_tables.queryOptions(
      { service: service.name },
      { enabled: hasTables, refetchOnWindowFocus: false },
    ),
  );
  const [draft, setDraft] = useState<DataPolicy>();
  const save = useMutation(
    trpc.update_service.mutationOptions({
      onSuccess() {
        setDraft(undefined);
        toast(t("Saved. It holds from the next call."));
      },
    }),
  );
  const fields = { policy: draft ?? service.access_policy ?? {}, onChange: setDraft };

  function submit() {
    if (!draft) return;
    const { tables = null, masked_columns = null, max_rows = null, writes = null } = draft;
    save.mutate({ service: service.name, access_policy: { tables, masked_columns, max_rows, writes } });
  }

  return (
    <Form onSubmit={submit}>
      {hasTables && (
        <QueryView query={outline}>{({ tables }) => <TableChoices tables={tables} {...fields} />}</QueryView>
      )}
      <BoundFields kind={kind} {...fields} />
      {save.error && <Notice tone="danger">{failureMessageOf(save.error)}</Notice>}
      <div className={clsx("flex flex-wrap items-center gap-2 bg-surface py-2", draft && "sticky bottom-0")}>
        <Button
          type="submit"
          variant="primary"
          pending={save.isPending}
          disabledReason={draft ? undefined : t("Nothing has changed.")}
        >
          {t("Save policy")}
        </Button>
        {draft && !save.isPending && (
          <>
            <Button onClick={() => setDraft(undefined)}>{t("Discard")}</Button>
            <span className="text-xs text-muted">{t("Not saved yet, so it holds for no call.")}</span>
          </>
        )}
      </div>
    </Form>
  );
}
