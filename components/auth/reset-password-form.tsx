"use client";

import { useMutation } from "@tanstack/react-query";
import { failureOf, formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button, ButtonLink } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { NewPasswordField } from "./new-password-field";
import { startSession } from "./start-session";

export function ResetPasswordForm({ token }: { token: string }) {
  const t = useT();
  const trpc = useTRPC();
  const reset = useMutation(
    trpc.reset_password.mutationOptions({
      // The password is changed by now, so if signing in fails, the sign-in form is the way on.
      onSuccess: ({ email }, { password }) =>
        startSession({ email, password }, "/").catch(() => location.replace("/sign-in")),
    }),
  );
  const { fields, general } = formErrorsOf(reset.error, ["password"]);
  const isLinkStillGood = reset.isError && ["RATE_LIMITED", "UNREACHABLE"].includes(failureOf(reset.error).code);
  return (
    <Form onSubmit={(values) => reset.mutate({ token, password: values.raw("password") })}>
      <NewPasswordField label={t("New password")} error={fields.password} />
      {general && (
        <Notice
          tone="danger"
          action={!isLinkStillGood && <ButtonLink href="/forgot-password">{t("Get a new link")}</ButtonLink>}
        >
          {general}
        </Notice>
      )}
      <Button type="submit" variant="primary" pending={reset.isPending || reset.isSuccess}>
        {t("Set password")}
      </Button>
    </Form>
  );
}
