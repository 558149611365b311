import type { Subject } from "./subject";

export const overrides = { default: null, allow: true, deny: false };

export type OverrideChoice = keyof typeof overrides;

const options = [
  { value: "default", label: "Default" },
  { value: "allow", label: "Allow", tone: "success" },
  { value: "deny", label: "Deny", tone: "danger" },
] as const;

/** The organization can only deny. */
export function overrideOptions({ type }: Subject) {
  return options.filter(({ value }) => type !== "organization" || value !== "allow");
}
