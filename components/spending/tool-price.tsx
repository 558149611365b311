"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useToolSource } from "@/components/pickers/option-sources";
import { PickerField } from "@/components/pickers/picker-fields";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { formatCents, formatMicros } from "@/server/core/wallet/money";
import { DollarInput, readCents } from "./dollars";

interface PricedTool {
  name: string;
  price_per_call_cents?: number | null;
  x402_max_price_usdc_atomic?: number;
}

/** Nothing for a free tool. */
export function PriceBadge({ tool }: { tool: Omit<PricedTool, "name"> }) {
  const t = useT();
  const { price_per_call_cents: cents, x402_max_price_usdc_atomic: micros } = tool;
  return (
    <>
      {!!cents && <Badge tone="warning">{t("{price} a call", { price: formatCents(cents) })}</Badge>}
      {!!micros && <Badge tone="warning">{t("Up to {price} by x402", { price: formatMicros(micros) })}</Badge>}
    </>
  );
}

/** Nothing for a viewer who may not set prices. */
export function PriceButton({ tool }: { tool: PricedTool }) {
  const t = useT();
  const [isOpen, setOpen] = useState(false);
  if (!useViewer().may("spending:Manage")) return null;
  return (
    <>
      <Button onClick={() => setOpen(true)}>{tool.price_per_call_cents ? t("Change price") : t("Set a price")}</Button>
      {isOpen && <PriceDialog tool={tool} onClose={() => setOpen(false)} />}
    </>
  );
}

/** Without a tool, it asks for one. */
export function PriceDialog({ tool, onClose }: { tool?: PricedTool; onClose: () => void }) {
  const t = useT();
  const source = useToolSource();
  const save = useMutation(
    useTRPC().set_tool_price.mutationOptions({
      onSuccess(_saved, { price_per_call_cents }) {
        toast(price_per_call_cents ? t("Price saved.") : t("The tool is free again."));
        onClose();
      },
    }),
  );
  const { fields, general } = formErrorsOf(save.error, ["tool_name", "price_per_call_cents"]);
  return (
    <FormDialog
      title={tool ? t("Price of {name}", { name: tool.name }) : t("Price a tool")}
      description={t(
        "It is taken from the caller's credits. A caller who has too few is refused before the tool runs.",
      )}
      submitLabel={t("Save")}
      pending={save.isPending}
      error={general}
      onSubmit={(values) =>
        save.mutate({ tool_name: tool?.name ?? values.text("tool"), price_per_call_cents: readCents(values, "price") })
      }
      onClose={onClose}
    >
      {!tool && (
        <PickerField
          label={t("Tool")}
          name="tool"
          source={source}
          prompt={t("Choose a tool")}
          error={fields.tool_name && t("Choose a tool.")}
        />
      )}
      <Field
        label={t("Price per call")}
        hint={tool?.price_per_call_cents ? t("Leave it empty to make the tool free.") : undefined}
        error={fields.price_per_call_cents}
      >
        <DollarInput name="price" cents={tool?.price_per_call_cents} required={!tool} />
      </Field>
    </FormDialog>
  );
}
