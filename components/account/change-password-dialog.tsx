"use client";

import { useMutation } from "@tanstack/react-query";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { NewPasswordField } from "@/components/auth/new-password-field";
import { useT } from "@/components/i18n/use-t";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";

export function ChangePasswordDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const trpc = useTRPC();
  const change = useMutation(
    trpc.change_password.mutationOptions({
      onSuccess() {
        toast(t("Your password is changed."));
        onClose();
      },
    }),
  );
  const { fields, general } = formErrorsOf(change.error, ["current_password", "new_password"]);
  return (
    <FormDialog
      title={t("Change your password")}
      description={t("Your other sessions end. Your keys keep working.")}
      submitLabel={t("Change password")}
      pending={change.isPending}
      error={general}
      onSubmit={(values) =>
        change.mutate({ current_password: values.raw("current_password"), new_password: values.raw("password") })
      }
      onClose={onClose}
    >
      <Field label={t("Current password")} error={fields.current_password}>
        <Input name="current_password" type="password" autoComplete="current-password" required />
      </Field>
      <NewPasswordField label={t("New password")} error={fields.new_password} />
    </FormDialog>
  );
}
