"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Field } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { shellWord } from "@/components/ui/shell-word";
import { TextLink } from "@/components/ui/text-link";

export function ForgotPasswordForm() {
  const t = useT();
  const trpc = useTRPC();
  const request = useMutation(trpc.request_password_reset.mutationOptions());
  const { fields, general } = formErrorsOf(request.error, ["email"]);
  const backLink = (
    <TextLink href="/sign-in" className="self-center text-muted">
      {t("Back to sign in")}
    </TextLink>
  );

  if (request.isSuccess) {
    const { email } = request.variables;
    return (
      <div className="flex flex-col gap-4">
        {request.data.mail_configured ? (
          <Notice tone="info" title={t("Check your mail")}>
            {t("If {email} has an account with a password, a link is on its way. It works once, for an hour.", {
              email,
            })}
          </Notice>
        ) : (
          <>
            <Notice tone="warning" title={t("This instance can't send mail")}>
              {t("Ask its operator to run this on the server, and to give you the link that it prints.")}
            </Notice>
            <CodeBlock label={t("reset command")} code={`toolgate reset-password ${shellWord(email)}`} />
            <p className="text-muted">{t("Or, where Toolgate runs from a clone:")}</p>
            <CodeBlock label={t("command for a clone")} code={`npm start -- reset-password ${shellWord(email)}`} />
          </>
        )}
        {backLink}
      </div>
    );
  }
  return (
    <Form onSubmit={(values) => request.mutate({ email: values.text("email") })}>
      <Field label={t("Email")} error={fields.email}>
        <Input name="email" type="email" autoComplete="username" required autoFocus />
      </Field>
      {general && <Notice tone="danger">{general}</Notice>}
      <Button type="submit" variant="primary" pending={request.isPending}>
        {t("Get a reset link")}
      </Button>
      {backLink}
    </Form>
  );
}
