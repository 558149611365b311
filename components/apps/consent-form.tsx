"use client";

import { useMutation } from "@tanstack/react-query";
import { useQueryState } from "nuqs";
import { useSyncExternalStore, useTransition } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { AuthCard } from "@/components/auth/auth-card";
import { switchAccount } from "@/components/auth/end-session";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { Fact, Facts } from "@/components/ui/facts";
import { Form } from "@/components/ui/form";
import { Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { AppName } from "./app-identity";
import type { Authorization, ConsentSubject } from "./authorization";
import { GrantFields, grantFields, readGrant } from "./grant-fields";
import { Requester } from "./requester";

const neverChanges = () => () => undefined;

export function ConsentForm({ subject, authorization }: { subject: ConsentSubject; authorization: Authorization }) {
  const t = useT();
  const { client, user, organization, organizations } = authorization;
  const { organization_id } = organization;
  const shown = { ...subject, organization_id, user_id: user.user_id };
  const [isSwitching, startTransition] = useTransition();
  const [, pickOrganization] = useQueryState("organization", { shallow: false, startTransition });
  // Before the scripts arrive, a click would be lost, and so would a narrowing that the person believes was made.
  const isLive = useSyncExternalStore(
    neverChanges,
    () => true,
    () => false,
  );
  const decide = useMutation(
    useTRPC().decide_authorization.mutationOptions({
      meta: { skipRefresh: true },
      onSuccess({ redirect_url }) {
        if (redirect_url) location.assign(redirect_url);
      },
    }),
  );
  const { fields, general } = formErrorsOf(decide.error, grantFields);
  if (decide.isSuccess) return <Decided authorization={authorization} isAllowed={decide.variables.approve} />;

  return (
    <AuthCard
      title={t.rich("Connect {app}?", { app: <AppName name={client.name} /> })}
      description={t("It would act as you, and could never do more than you may.")}
      wide
    >
      <fieldset disabled={!isLive || isSwitching} className="flex min-w-0 flex-col gap-4">
        <Requester authorization={authorization} />
        <Facts>
          <Fact label={t("Acts as")}>
            {user.email ?? user.name}{" "}
            <button
              type="button"
              onClick={switchAccount}
              className="rounded-xs text-muted underline underline-offset-3"
            >
              {t("Not you?")}
            </button>
          </Fact>
          <Fact label={t("Organization")}>
            {organizations.length === 1 ? (
              organization.name
            ) : (
              <Select
                aria-label={t("Organization")}
                className="-my-1.5"
                value={organization_id}
                onChange={({ target }) => void pickOrganization(target.value)}
              >
                {organizations.map(({ organization_id: id, name, needs_sso }) => (
                  <option key={id} value={id} disabled={needs_sso}>
                    {needs_sso ? t("{name} (needs its single sign-on)", { name }) : name}
                  </option>
                ))}
              </Select>
            )}
          </Fact>
        </Facts>
        <hr />
        <Form
          key={organization_id}
          onSubmit={(values) => decide.mutate({ ...shown, approve: true, ...readGrant(values) })}
        >
          <GrantFields authorization={authorization} errors={fields} />
          {general && <Notice tone="danger">{general}</Notice>}
          <DialogActions>
            <Button pending={decide.isPending} onClick={() => decide.mutate({ ...shown, approve: false })}>
              {t("Deny")}
            </Button>
            <Button type="submit" variant="primary" pending={decide.isPending}>
              {t("Allow")}
            </Button>
          </DialogActions>
        </Form>
      </fieldset>
    </AuthCard>
  );
}

/** Stays on screen when the answer goes to a device or to another app. */
function Decided({
  authorization: { client, device },
  isAllowed,
}: {
  authorization: Authorization;
  isAllowed: boolean;
}) {
  const t = useT();
  const app = <AppName name={client.name} />;
  return (
    <AuthCard
      title={isAllowed ? t("Access allowed") : t("Access denied")}
      description={
        device ? t("Return to your device. You can close this tab.") : t("Return to your app. You can close this tab.")
      }
    >
      <p role="status" className="text-center wrap-anywhere">
        {isAllowed
          ? t.rich("{app} can act as you until you revoke it in <link>Connected apps</link>.", {
              app,
              link: (text) => <TextLink href="/apps">{text}</TextLink>,
            })
          : t.rich("{app} was given no access.", { app })}
      </p>
    </AuthCard>
  );
}
