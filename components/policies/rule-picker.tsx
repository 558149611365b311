import { useState } from "react";
import { useT } from "@/components/i18n/use-t";
import { Field, FieldGroup } from "@/components/ui/field";
import { Select } from "@/components/ui/input";
import type { PolicyType } from "./policy-types";
import { policyWords } from "./policy-words";

interface RulePickerProps {
  types: PolicyType[];
  value?: PolicyType;
  onChange: (type: PolicyType) => void;
}

/** Cards explain the choices. Once one is made they fold into a menu, so that its input stays in view. */
export function RulePicker({ types, value, onChange }: RulePickerProps) {
  const t = useT();
  const [tookFocus, setTookFocus] = useState(false);
  if (value) {
    return (
      <Field label={t("Rule")} hint={t(policyWords[value].hint)}>
        <Select autoFocus={tookFocus} value={value} onChange={(event) => onChange(event.target.value as PolicyType)}>
          {types.map((type) => (
            <option key={type} value={type}>
              {t(policyWords[type].label)}
            </option>
          ))}
        </Select>
      </Field>
    );
  }
  return (
    <FieldGroup legend={t("Rule")}>
      <div className="grid gap-2 sm:grid-cols-2">
        {types.map((type) => (
          <button
            key={type}
            type="button"
            className="flex flex-col rounded-lg border border-border-strong px-3 py-2.5 text-left hover:bg-subtle"
            onClick={() => {
              setTookFocus(true);
              onChange(type);
            }}
          >
            <span className="font-medium">{t(policyWords[type].label)}</span>
            <span className="text-xs text-muted">{t(policyWords[type].hint)}</span>
          </button>
        ))}
      </div>
    </FieldGroup>
  );
}
