"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Fingerprint, Plus } from "lucide-react";
import { useState } from "react";
import { failureOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { EmptyState } from "@/components/ui/empty-state";
import { Section } from "@/components/ui/page";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { ProviderDialog, type Provider } from "./provider-dialog";

export function ProviderList() {
  const t = useT();
  const list = useQuery(useTRPC().list_sso_providers.queryOptions({}));
  const [editing, setEditing] = useState<{ provider?: Provider }>();
  const [removing, setRemoving] = useState<Provider>();
  const isEmpty = list.data?.providers.length === 0;
  const addButton = (
    <Button variant={isEmpty ? "primary" : "secondary"} icon={Plus} onClick={() => setEditing({})}>
      {t("Add provider")}
    </Button>
  );
  return (
    <Section title={t("Providers")} action={list.data && !isEmpty && addButton}>
      <QueryView query={list}>
        {({ providers, redirect_uri }) => (
          <>
            <SettingList>
              {isEmpty && (
                <EmptyState icon={Fingerprint} title={t("No providers yet")} action={addButton}>
                  {t("Add any OpenID Connect provider. Every organization on this instance can then choose it.")}
                </EmptyState>
              )}
              {providers.map((provider) => (
                <SettingRow
                  key={provider.provider_id}
                  title={provider.name}
                  description={<code className="text-xs">{provider.issuer}</code>}
                >
                  <div className="flex flex-wrap items-center gap-2">
                    {provider.allow_private_network && <Badge tone="warning">{t("Private network allowed")}</Badge>}
                    <Button
                      aria-label={t("Edit {name}", { name: provider.name })}
                      onClick={() => setEditing({ provider })}
                    >
                      {t("Edit")}
                    </Button>
                    <Button
                      aria-label={t("Remove {name}", { name: provider.name })}
                      variant="caution"
                      onClick={() => setRemoving(provider)}
                    >
                      {t("Remove")}
                    </Button>
                  </div>
                </SettingRow>
              ))}
            </SettingList>
            {editing && (
              <ProviderDialog {...editing} redirectUri={redirect_uri} onClose={() => setEditing(undefined)} />
            )}
          </>
        )}
      </QueryView>
      {removing && <RemoveProviderDialog provider={removing} onClose={() => setRemoving(undefined)} />}
    </Section>
  );
}

function RemoveProviderDialog({ provider, onClose }: { provider: Provider; onClose: () => void }) {
  const t = useT();
  const remove = useMutation(useTRPC().remove_sso_provider.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Remove {name}?", { name: provider.name })}
      consequence={t(
        "Sessions that came through it end. People with no other way to sign in are shut out until it is added again; their keys keep working.",
      )}
      confirmLabel={t("Remove provider")}
      pending={remove.isPending}
      error={remove.error ? failureOf(remove.error).message : undefined}
      onConfirm={() => remove.mutate({ provider_id: provider.provider_id })}
      onClose={onClose}
    />
  );
}
