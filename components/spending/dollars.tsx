import type { Translate } from "@/components/i18n/translate";
import type { FormValues } from "@/components/ui/form";
import { Input } from "@/components/ui/input";
import { formatCents, toCents, toMicros } from "@/server/core/wallet/money";

interface DollarInputProps {
  name: string;
  cents?: number | null;
  min?: number;
  step?: number;
  required?: boolean;
}

export function DollarInput({ cents, min = 0, step = 0.01, ...input }: DollarInputProps) {
  const dollars = typeof cents === "number" ? formatCents(cents).replace(/[$,]/g, "") : "";
  return (
    <div className="relative">
      <span aria-hidden className="pointer-events-none absolute top-1.5 left-2.5 text-muted">
        $
      </span>
      <Input
        type="number"
        inputMode="decimal"
        step={step}
        min={min}
        defaultValue={dollars}
        className="pl-6!"
        {...input}
      />
    </div>
  );
}

/** Null if it was left empty. */
export function readCents(values: FormValues, name: string): number | null {
  const dollars = values.optionalNumber(name);
  return dollars === undefined ? null : toCents(toMicros(dollars * 100));
}

export const formatLimit = (t: Translate, cents: number | null) =>
  cents === null ? t("No limit") : formatCents(cents);
