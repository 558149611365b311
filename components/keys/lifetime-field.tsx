import { useT } from "@/components/i18n/use-t";
import { Field } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { Select } from "@/components/ui/input";

const lifetimesInDays = [7, 30, 90, 365];

interface LifetimeFieldProps {
  organization: { max_key_lifetime_days: number | null };
  error?: string;
}

export function LifetimeField({ organization, error }: LifetimeFieldProps) {
  const t = useT();
  const maxDays = organization.max_key_lifetime_days;
  return (
    <Field label={t("Expires")} error={error}>
      <Select name="lifetime">
        {/* With no date, the server gives the longest lifetime that it allows. */}
        <option value="">
          {maxDays
            ? t("In {count, plural, one {# day} other {# days}} (the limit)", { count: maxDays })
            : t("Never|expires")}
        </option>
        {lifetimesInDays
          .filter((days) => days < (maxDays ?? Infinity))
          .map((days) => (
            <option key={days} value={days}>
              {t("In {count, plural, one {# day} other {# days}}", { count: days })}
            </option>
          ))}
      </Select>
    </Field>
  );
}

export function readExpiry(values: FormValues): string | undefined {
  const days = values.optionalNumber("lifetime");
  return days === undefined ? undefined : new Date(Date.now() + days * 86_400_000).toISOString();
}
