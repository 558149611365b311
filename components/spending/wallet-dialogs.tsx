"use client";

import { useMutation } from "@tanstack/react-query";
import { failureMessageOf, formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input, Select } from "@/components/ui/input";
import { networkLabel, networks } from "@/server/providers/x402/chains";

export function NetworkField({ network }: { network?: string }) {
  const t = useT();
  const ids = new Set(network ? [...networks, network] : networks);
  return (
    <Field label={t("Network")}>
      <Select name="network" defaultValue={network}>
        {[...ids].map((id) => (
          <option key={id} value={id}>
            {networkLabel(id)}
          </option>
        ))}
      </Select>
    </Field>
  );
}

export function CreateWalletDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const isOwner = useViewer().me.role === "owner";
  const create = useMutation(useTRPC().create_payment_wallet.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(create.error, ["private_key"]);
  return (
    <FormDialog
      title={t("Set up a wallet")}
      description={t(
        "Its key is stored encrypted and never shown. Keep only as much in it as your agents should spend.",
      )}
      submitLabel={t("Set up")}
      pending={create.isPending}
      error={general}
      onSubmit={(values) => create.mutate({ network: values.text("network"), private_key: values.optionalText("key") })}
      onClose={onClose}
    >
      <NetworkField />
      {isOwner && (
        <Field
          label={t("Private key")}
          optional
          hint={t("Leave it empty to have a new one made.")}
          error={fields.private_key}
        >
          <Input name="key" type="password" />
        </Field>
      )}
    </FormDialog>
  );
}

export function NetworkDialog({ network, onClose }: { network: string; onClose: () => void }) {
  const t = useT();
  const update = useMutation(useTRPC().update_payment_wallet.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={t("Change network")}
      description={t(
        "Every paid service is paid there, in USDC, from the next call. The address stays the same, and funds don't move.",
      )}
      submitLabel={t("Save")}
      pending={update.isPending}
      error={failureMessageOf(update.error)}
      onSubmit={(values) => update.mutate({ network: values.text("network") })}
      onClose={onClose}
    >
      <NetworkField network={network} />
    </FormDialog>
  );
}

export function DeleteWalletDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const remove = useMutation(useTRPC().delete_payment_wallet.mutationOptions({ onSuccess: onClose }));
  const { fields, general } = formErrorsOf(remove.error, ["address"]);
  return (
    <FormDialog
      title={t("Delete the wallet?")}
      description={t(
        "Its key is destroyed, and no service is paid any more. Unless you imported the key, what the wallet still holds is lost for good, so withdraw it first.",
      )}
      submitLabel={t("Delete wallet")}
      destructive
      pending={remove.isPending}
      error={general}
      onSubmit={(values) => remove.mutate({ address: values.text("address") })}
      onClose={onClose}
    >
      <Field label={t("The wallet's address")} hint={t("Paste it to confirm.")} error={fields.address}>
        <Input name="address" required />
      </Field>
    </FormDialog>
  );
}
