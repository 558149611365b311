import { useT } from "@/components/i18n/use-t";
import { useMemberSource, type OptionSource } from "@/components/pickers/option-sources";

/** Those who can answer for an agent. */
export function useSponsorSource(leavingId?: string): OptionSource {
  const t = useT();
  return useMemberSource({ kind: "person", status: "active" }, ({ user_id }) =>
    user_id === leavingId ? t("Is being removed.") : undefined,
  );
}
