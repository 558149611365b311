"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Form, type FormValues } from "@/components/ui/form";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { NewPasswordField } from "./new-password-field";
import { startSession } from "./start-session";

export function SetupForm({ token }: { token: string }) {
  const t = useT();
  const trpc = useTRPC();
  const claim = useMutation(
    trpc.claim_instance.mutationOptions({
      // The account exists by now, so if signing in fails, the sign-in form is the way on.
      onSuccess: ({ email }, { password }) =>
        startSession({ email, password }, "/").catch(() => location.replace("/sign-in")),
    }),
  );
  const { fields, general } = formErrorsOf(claim.error, ["name", "email", "password", "organization_name"]);

  function submit(values: FormValues) {
    claim.mutate({
      token,
      name: values.text("name"),
      email: values.text("email"),
      password: values.raw("password"),
      organization_name: values.text("organization_name"),
    });
  }

  return (
    <Form onSubmit={submit}>
      <Field label={t("Your name")} error={fields.name}>
        <Input name="name" autoComplete="name" required autoFocus />
      </Field>
      <Field label={t("Email")} error={fields.email}>
        <Input name="email" type="email" autoComplete="username" required />
      </Field>
      <NewPasswordField label={t("Password")} error={fields.password} />
      <Field label={t("Organization")} hint={t("Your company or team.")} error={fields.organization_name}>
        <Input name="organization_name" autoComplete="organization" required />
      </Field>
      {general && <Notice tone="danger">{general}</Notice>}
      <Button type="submit" variant="primary" pending={claim.isPending || claim.isSuccess}>
        {t("Create account")}
      </Button>
    </Form>
  );
}
