import type { Group } from "@/components/api/types";

/** What decides who is in the group, if its admins don't. */
export function describeGroupSource({ managed_by_scim, sso_group }: Group): string | undefined {
  if (managed_by_scim) return "Your identity provider, through SCIM";
  return sso_group === null ? undefined : `The provider's group ${sso_group}, at each sign-in`;
}
