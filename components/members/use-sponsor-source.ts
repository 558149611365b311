import { useMemberSource, type OptionSource } from "@/components/pickers/option-sources";

/** Those who can answer for an agent. */
export function useSponsorSource(leavingId?: string): OptionSource {
  return useMemberSource({ kind: "person", status: "active" }, ({ user_id }) =>
    user_id === leavingId ? "Is being removed." : undefined,
  );
}
