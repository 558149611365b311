"use client";

import { useMutation } from "@tanstack/react-query";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { startSession } from "./start-session";

export function SignInForm({ returnTo }: { returnTo: string }) {
  const t = useT();
  const signIn = useMutation({
    mutationFn: (credentials: { email: string; password: string }) => startSession(credentials, returnTo),
  });
  return (
    <Form onSubmit={(values) => signIn.mutate({ email: values.text("email"), password: values.raw("password") })}>
      <Field label={t("Email")}>
        <Input name="email" type="email" autoComplete="username" required autoFocus />
      </Field>
      <Field label={t("Password")}>
        <Input name="password" type="password" autoComplete="current-password" required />
      </Field>
      {signIn.error && <Notice tone="danger">{signIn.error.message}</Notice>}
      <Button type="submit" variant="primary" pending={signIn.isPending || signIn.isSuccess}>
        {t("Sign in")}
      </Button>
      <TextLink href="/forgot-password" className="self-center text-muted">
        {t("Forgot your password?")}
      </TextLink>
    </Form>
  );
}
