"use client";

import { useMutation } from "@tanstack/react-query";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { KeyRow } from "@/components/api/types";
import type { NewKey } from "@/components/connect/connect-guide";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Select } from "@/components/ui/input";

const gracePeriods = [
  { minutes: 0, label: msg("At once") },
  { minutes: 60, label: msg("In 1 hour") },
  { minutes: 24 * 60, label: msg("In 1 day") },
  { minutes: 7 * 24 * 60, label: msg("In 7 days") },
];

interface RotateKeyDialogProps {
  apiKey: KeyRow;
  onRotated: (key: NewKey) => void;
  onClose: () => void;
}

export function RotateKeyDialog({ apiKey: key, onRotated, onClose }: RotateKeyDialogProps) {
  const t = useT();
  const rotate = useMutation(
    useTRPC().rotate_key.mutationOptions({
      onSuccess({ api_key }) {
        onClose();
        onRotated({ apiKey: api_key, owner: { user_id: key.user_id, name: key.user_name } });
      },
    }),
  );
  return (
    <FormDialog
      title={t("Rotate {name}?", { name: key.name })}
      description={t(
        "You get a new key with the same limits and lifetime. Every client that uses the key ending in {hint} must be given it.",
        { hint: key.hint },
      )}
      submitLabel={t("Rotate key")}
      pending={rotate.isPending}
      error={failureMessageOf(rotate.error)}
      onSubmit={(values) => rotate.mutate({ key_id: key.key_id, grace_minutes: values.optionalNumber("grace") })}
      onClose={onClose}
    >
      {key.status === "active" && (
        <Field label={t("The old key stops working")} hint={t("If it may have leaked, stop it at once.")}>
          <Select name="grace" defaultValue={60}>
            {gracePeriods.map(({ minutes, label }) => (
              <option key={minutes} value={minutes}>
                {t(label)}
              </option>
            ))}
          </Select>
        </Field>
      )}
    </FormDialog>
  );
}
