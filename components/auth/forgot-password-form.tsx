"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Field } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { shellWord } from "@/components/ui/shell-word";
import { TextLink } from "@/components/ui/text-link";

export function ForgotPasswordForm() {
  const trpc = useTRPC();
  const request = useMutation(trpc.request_password_reset.mutationOptions());
  const { fields, general } = formErrorsOf(request.error, ["email"]);
  const backLink = (
    <TextLink href="/sign-in" className="self-center text-muted">
      Back to sign in
    </TextLink>
  );

  if (request.isSuccess) {
    const { email } = request.variables;
    return (
      <div className="flex flex-col gap-4">
        {request.data.mail_configured ? (
          <Notice
            tone="info"
            title="Check your mail"
          >{`If ${email} has an account with a password, a link is on its way. It works once, for an hour.`}</Notice>
        ) : (
          <>
            <Notice tone="warning" title="This instance can't send mail">
              Ask its operator to run this on the server, and to give you the link that it prints.
            </Notice>
            <CodeBlock label="reset command" code={`npm start -- reset-password ${shellWord(email)}`} />
          </>
        )}
        {backLink}
      </div>
    );
  }
  return (
    <Form onSubmit={(values) => request.mutate({ email: values.text("email") })}>
      <Field label="Email" error={fields.email}>
        <Input name="email" type="email" autoComplete="username" required autoFocus />
      </Field>
      {general && <Notice tone="danger">{general}</Notice>}
      <Button type="submit" variant="primary" pending={request.isPending}>
        Get a reset link
      </Button>
      {backLink}
    </Form>
  );
}
