"use client";

import { useMutation } from "@tanstack/react-query";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { CodeBlock } from "@/components/ui/code-block";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { ResultDialog } from "@/components/ui/result-dialog";
import { ExactTime } from "@/components/ui/time";
import { NetworkField } from "./wallet-dialogs";

const transferFunction = "transferWithAuthorization(address,address,uint256,uint256,uint256,bytes32,bytes)";

export function WithdrawDialog({ network, onClose }: { network: string; onClose: () => void }) {
  const t = useT();
  const sign = useMutation(useTRPC().sign_withdrawal.mutationOptions());
  const { fields, general } = formErrorsOf(sign.error, ["to", "amount_usdc"]);
  if (sign.data) {
    const { contract, arguments: values, valid_before } = sign.data;
    const words = [`cast send ${contract}`, `'${transferFunction}'`, ...values, '--rpc-url "$RPC_URL" --interactive'];
    return (
      <ResultDialog
        title={t("The transfer is signed")}
        description={t(
          "Nothing has moved yet. Submit it from any account that can pay the network's fee: with Foundry's cast, as below, or on the contract's page in a block explorer.",
        )}
        wide
        onClose={onClose}
      >
        <CodeBlock code={words.join(" \\\n  ")} label={t("Command that submits the transfer")} />
        <p className="text-muted">
          {t.rich("It can be used once, until {time}.", { time: <ExactTime at={valid_before} /> })}
        </p>
      </ResultDialog>
    );
  }
  return (
    <FormDialog
      title={t("Withdraw USDC")}
      description={t(
        "Toolgate signs a transfer, and you submit it to the network. Once it is there, it can't be undone.",
      )}
      submitLabel={t("Sign the transfer")}
      pending={sign.isPending}
      error={general}
      onSubmit={(values) =>
        sign.mutate({ to: values.text("to"), amount_usdc: values.text("amount"), network: values.text("network") })
      }
      onClose={onClose}
    >
      <Field label={t("To the address")} error={fields.to}>
        <Input name="to" placeholder="0x…" required />
      </Field>
      <Field label={t("Amount in USDC")} error={fields.amount_usdc}>
        <Input name="amount" inputMode="decimal" required />
      </Field>
      <NetworkField network={network} />
    </FormDialog>
  );
}
