import { useMutation } from "@tanstack/react-query";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import { whenSafeToLeave } from "@/components/editor/unsaved-work";

export function useSwitchOrganization(): (organizationId: string) => void {
  const trpc = useTRPC();
  const { mutate } = useMutation(
    trpc.switch_organization.mutationOptions({
      meta: { skipRefresh: true },
      // A full load, so that nothing of the other organization stays in a cache.
      onSuccess: () => location.assign("/"),
      onError: toastFailure,
    }),
  );
  return (organizationId) => whenSafeToLeave(() => mutate({ organization_id: organizationId }));
}
