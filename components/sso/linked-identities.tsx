"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { RelativeTime } from "@/components/ui/time";
import { SsoFailure } from "./sso-failure";
import { ssoStartPath } from "./start-path";

/** A whole section, absent while the instance has no provider. Preload `list_identities` for the first paint. */
export function LinkedIdentities() {
  const t = useT();
  const trpc = useTRPC();
  const identities = useQuery(trpc.list_identities.queryOptions({}));
  const unlink = useMutation(trpc.unlink_identity.mutationOptions({ onError: toastFailure }));
  if (identities.data?.providers.length === 0) return <SsoFailure />;
  return (
    <Section title={t("Single sign-on")}>
      <SsoFailure />
      <QueryView query={identities}>
        {({ providers }) => (
          <SettingList>
            {providers.map(({ provider_id, name, linked_at }) => (
              <SettingRow
                key={provider_id}
                title={name}
                description={
                  linked_at
                    ? t.rich("Linked {time}.", { time: <RelativeTime at={linked_at} /> })
                    : t("Not linked. Link it to sign in to this account through it.")
                }
              >
                {linked_at ? (
                  <Button
                    aria-label={t("Unlink {name}", { name })}
                    pending={unlink.isPending && unlink.variables.provider_id === provider_id}
                    onClick={() => unlink.mutate({ provider_id })}
                  >
                    {t("Unlink")}
                  </Button>
                ) : (
                  <Button
                    aria-label={t("Link {name}", { name })}
                    onClick={() => location.assign(ssoStartPath(provider_id, { link: "1" }))}
                  >
                    {t("Link|verb")}
                  </Button>
                )}
              </SettingRow>
            ))}
          </SettingList>
        )}
      </QueryView>
    </Section>
  );
}
