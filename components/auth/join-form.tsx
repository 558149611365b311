"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC, useTRPCClient } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Button, ButtonLink } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { NewPasswordField } from "./new-password-field";
import { signInPath } from "./sign-in-path";
import { signInWithPassword } from "./start-session";

export function JoinForm({ token, invitation }: { token: string; invitation: Outputs["read_invitation"] }) {
  const t = useT();
  const trpc = useTRPC();
  const client = useTRPCClient();
  const meta = { isPublic: true, skipRefresh: true };
  const enter = useMutation({
    meta,
    async mutationFn({ organization_id, password }: { organization_id: string; password?: string }) {
      if (password !== undefined) await signInWithPassword({ email: invitation.email, password });
      // An account that has other organizations may have been signed in to one of those.
      if (invitation.has_account) await client.switch_organization.mutate({ organization_id });
      location.replace("/");
    },
  });
  const accept = useMutation(
    trpc.accept_invitation.mutationOptions({
      meta,
      onSuccess: ({ organization_id }, { password }) => enter.mutate({ organization_id, password }),
    }),
  );
  const { fields, general } = formErrorsOf(accept.error, ["name", "password"]);
  const needsPassword = !invitation.is_signed_in_as_invitee;

  if (enter.error) {
    return (
      <Notice
        tone="warning"
        title={t("You have joined {organizationName}", { organizationName: invitation.organization_name })}
        action={<ButtonLink href="/sign-in">{t("Continue")}</ButtonLink>}
      >
        {enter.error.message}
      </Notice>
    );
  }
  return (
    <Form
      onSubmit={(values) =>
        accept.mutate({
          token,
          name: values.text("name"),
          password: needsPassword ? values.raw("password") : undefined,
        })
      }
    >
      <Field label={t("Email")}>
        <Input name="email" autoComplete="username" value={invitation.email} readOnly className="text-muted" />
      </Field>
      <Field label={t("Your name")} error={fields.name}>
        <Input name="name" autoComplete="name" defaultValue={invitation.name} required autoFocus />
      </Field>
      {!invitation.has_account && <NewPasswordField label={t("Password")} error={fields.password} />}
      {invitation.has_account && needsPassword && (
        <>
          <Field
            label={t("Password")}
            hint={t("You already have an account here. Enter its password.")}
            error={fields.password}
          >
            <Input name="password" type="password" autoComplete="current-password" required />
          </Field>
          <TextLink href={signInPath(`/join?${new URLSearchParams({ token })}`)} className="self-start text-muted">
            {t("Sign in another way first")}
          </TextLink>
        </>
      )}
      {general && <Notice tone="danger">{general}</Notice>}
      <Button type="submit" variant="primary" pending={accept.isPending || accept.isSuccess}>
        {t("Join")}
      </Button>
    </Form>
  );
}
