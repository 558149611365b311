import type { Group } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";

/** What decides who is in the group, if its admins don't. */
export function describeGroupSource(t: Translate, { managed_by_scim, sso_group }: Group): string | undefined {
  if (managed_by_scim) return t("Your identity provider, through SCIM");
  return sso_group === null ? undefined : t("The provider's group {name}, at each sign-in", { name: sso_group });
}

/** The same, as a sentence. */
export function describeWhoDecides(t: Translate, { managed_by_scim, sso_group }: Group): string | undefined {
  if (managed_by_scim) return t("Your identity provider, through SCIM, decides who is in this group.");
  return sso_group === null
    ? undefined
    : t("The provider's group {name}, at each sign-in, decides who is in this group.", { name: sso_group });
}
