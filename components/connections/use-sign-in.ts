import { useMutation } from "@tanstack/react-query";
import { useTRPCClient } from "@/components/api/trpc";
import type { Inputs } from "@/components/api/types";

/** Leaves for the provider's sign-in page, which leads back to Connections. */
export function useSignIn(onError?: (error: unknown) => void) {
  const client = useTRPCClient();
  return useMutation({
    mutationFn: (input: Omit<Inputs["start_sign_in"], "host">) =>
      client.start_sign_in.mutate({ ...input, host: location.host }),
    meta: { skipRefresh: true },
    onSuccess: ({ url }) => location.assign(url),
    onError,
  });
}
