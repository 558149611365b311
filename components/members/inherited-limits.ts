import type { Translate } from "@/components/i18n/translate";

export function describeInheritedLimits(t: Translate, name: string, count: number): string {
  return t(
    "{name} starts with {count, plural, one {# limit} other {# limits}} copied from your own denials and policies. Only an owner can lift those.",
    { name, count },
  );
}
