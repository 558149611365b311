import { useT } from "@/components/i18n/use-t";
import { Choice, ChoiceList } from "@/components/ui/choice";
import { Field, FieldGroup } from "@/components/ui/field";
import { FormRow } from "@/components/ui/form";
import { Input, Textarea } from "@/components/ui/input";
import { stringifyJson, type Json } from "@/server/platform/json";
import { choicesOf, controlFor, type Entry } from "./policy-entry";
import type { PolicyField, PolicyType } from "./policy-types";
import { showValue } from "./policy-words";

const prompts: Partial<Record<PolicyType, { label: string; hint?: string }>> = {
  domain_allowlist: {
    label: "Domains",
    hint: "`example.com` is that domain alone; `*.example.com` is its subdomains.",
  },
  allowlist: { label: "Allowed values", hint: "With none, any value is refused." },
  denylist: { label: "Refused values" },
  pattern: { label: "Pattern", hint: "It may match anywhere. Write `^…$` to match the whole value." },
  max_length: { label: "Most characters" },
  max_items: { label: "Most items" },
  forced_append: {
    label: "What to add",
    hint: "An address joins the list once. Other text goes at the end, exactly as typed.",
  },
};

interface PolicyInputProps {
  type: PolicyType;
  field: PolicyField;
  entry: Entry;
  error?: string;
  onChange: (entry: Entry) => void;
}

export function PolicyInput({ type, field, entry, error, onChange }: PolicyInputProps) {
  const t = useT();
  const control = controlFor(type, field);
  const { label, hint } = prompts[type] ?? { label: t("Value") };
  const bind = (part: "text" | "max") => ({
    value: entry[part],
    onChange: (event: { target: { value: string } }) => onChange({ ...entry, [part]: event.target.value }),
  });

  if (control === "none") return null;
  if (control === "range") {
    return (
      <FormRow>
        <Field label={t("Lowest")} optional error={error}>
          <Input inputMode="decimal" {...bind("text")} />
        </Field>
        <Field label={t("Highest")} optional>
          <Input inputMode="decimal" {...bind("max")} />
        </Field>
      </FormRow>
    );
  }
  if (control === "ticks" || control === "choice") {
    const others = (choice: Json) => entry.picked.filter((one) => stringifyJson(one) !== stringifyJson(choice));
    const pick = (choice: Json, checked: boolean) =>
      onChange({
        ...entry,
        picked: control === "choice" ? [choice] : [...others(choice), ...(checked ? [choice] : [])],
      });
    return (
      <FieldGroup legend={label} error={error}>
        <ChoiceList>
          {choicesOf(field)?.map((choice, index) => (
            <Choice
              key={index}
              type={control === "choice" ? "radio" : "checkbox"}
              name="choice"
              label={showValue(choice)}
              checked={others(choice).length < entry.picked.length}
              onChange={(event) => pick(choice, event.target.checked)}
            />
          ))}
        </ChoiceList>
      </FieldGroup>
    );
  }
  const form = control === "lines" ? "One on each line." : control === "json" ? "As JSON." : undefined;
  return (
    <Field label={label} hint={[form, hint].filter(Boolean).join(" ") || undefined} error={error}>
      {form || control === "long_text" ? (
        <Textarea rows={control === "long_text" ? 2 : 3} {...bind("text")} />
      ) : (
        <Input inputMode={control === "text" ? undefined : "decimal"} {...bind("text")} />
      )}
    </Field>
  );
}
