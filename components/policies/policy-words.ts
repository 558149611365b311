import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { stringifyJson, type Json } from "@/server/platform/json";
import type { PolicyType, Rule } from "./policy-types";

/** In the order in which the editor offers them. */
export const policyWords: Record<PolicyType, { label: Message; hint: Message }> = {
  domain_allowlist: { label: msg("Only these domains"), hint: msg("Every address or link must be at one of them.") },
  allowlist: { label: msg("Only these values"), hint: msg("Anything else is refused.") },
  denylist: { label: msg("Never these values"), hint: msg("Whatever the letter case.") },
  range: { label: msg("Within a range"), hint: msg("A lowest number, a highest, or both.") },
  max_length: { label: msg("Limit the length"), hint: msg("At most so many characters.") },
  max_items: { label: msg("Limit the number of items"), hint: msg("At most so many in the list.") },
  forced_append: { label: msg("Always add"), hint: msg("Such as a copy to audit, or a footer.") },
  forced_value: { label: msg("Always set to"), hint: msg("The agent no longer sees this field.") },
  default_value: { label: msg("Fill in when left out"), hint: msg("The agent can still choose another.") },
  required_override: { label: msg("Must be given"), hint: msg("Left out or blank, the call is refused.") },
  pattern: { label: msg("Must match a pattern"), hint: msg("A regular expression.") },
};

export const policyTypes = Object.keys(policyWords) as PolicyType[];

export const showValue = (value: Json | undefined) => (typeof value === "string" ? value : stringifyJson(value));

export function describePolicy(t: Translate, { policy_type, policy_value: { value, values, min, max } }: Rule): string {
  const listed = Array.isArray(values) ? values.map(showValue).join(", ") : "";
  switch (policy_type) {
    case "domain_allowlist":
      return listed ? t("Only at {listed}", { listed }) : t("No address or link is allowed");
    case "allowlist":
      return listed ? t("Only {listed}", { listed }) : t("No value is allowed");
    case "denylist":
      return t("Never {listed}", { listed });
    case "range":
      if (min === undefined) return t("At most {max}", { max: showValue(max) });
      return max === undefined
        ? t("At least {min}", { min: showValue(min) })
        : t("From {min} to {max}", { min: showValue(min), max: showValue(max) });
    case "max_length":
      return t("At most {count, plural, one {# character} other {# characters}}", { count: Number(value) });
    case "max_items":
      return t("At most {count, plural, one {# item} other {# items}}", { count: Number(value) });
    case "forced_append":
      return t("Always adds {value}", { value: showValue(value) });
    case "forced_value":
      return t("Always {value}", { value: showValue(value) });
    case "default_value":
      return t("{value}, when left out", { value: showValue(value) });
    case "required_override":
      return t("Must be given");
    case "pattern":
      return t("Must match {value}", { value: showValue(value) });
  }
}
