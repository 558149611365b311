import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Choice, ChoiceList } from "@/components/ui/choice";
import { Field, FieldGroup } from "@/components/ui/field";
import { FormRow } from "@/components/ui/form";
import { Input, Textarea } from "@/components/ui/input";
import { stringifyJson, type Json } from "@/server/platform/json";
import { choicesOf, controlFor, type Entry } from "./policy-entry";
import type { PolicyField, PolicyType } from "./policy-types";
import { showValue } from "./policy-words";

const prompts: Partial<Record<PolicyType, { label: Message; hint?: Message }>> = {
  domain_allowlist: {
    label: msg("Domains"),
    hint: msg("`example.com` is that domain alone; `*.example.com` is its subdomains."),
  },
  allowlist: { label: msg("Allowed values"), hint: msg("With none, any value is refused.") },
  denylist: { label: msg("Refused values") },
  pattern: { label: msg("Pattern"), hint: msg("It may match anywhere. Write `^…$` to match the whole value.") },
  max_length: { label: msg("Most characters") },
  max_items: { label: msg("Most items") },
  forced_append: {
    label: msg("What to add"),
    hint: msg("An address joins the list once. Other text goes at the end, exactly as typed."),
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
  const { label, hint } = prompts[type] ?? { label: msg("Value") };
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
      <FieldGroup legend={t(label)} error={error}>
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
  const form = control === "lines" ? t("One on each line.") : control === "json" ? t("As JSON.") : undefined;
  return (
    <Field label={t(label)} hint={[form, hint && t(hint)].filter(Boolean).join(" ") || undefined} error={error}>
      {form || control === "long_text" ? (
        <Textarea rows={control === "long_text" ? 2 : 3} {...bind("text")} />
      ) : (
        <Input inputMode={control === "text" ? undefined : "decimal"} {...bind("text")} />
      )}
    </Field>
  );
}
