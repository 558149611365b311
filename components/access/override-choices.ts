import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import type { Subject } from "./subject";

export const overrides = { default: null, allow: true, deny: false };

export type OverrideChoice = keyof typeof overrides;

const options = [
  { value: "default", label: msg("Default") },
  { value: "allow", label: msg("Allow"), tone: "success" },
  { value: "deny", label: msg("Deny"), tone: "danger" },
] as const;

/** The organization can only deny. */
export function overrideOptions(t: Translate, { type }: Subject) {
  return options
    .filter(({ value }) => type !== "organization" || value !== "allow")
    .map((option) => ({ ...option, label: t(option.label) }));
}
