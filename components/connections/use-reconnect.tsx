import { useMutation } from "@tanstack/react-query";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPCClient } from "@/components/api/trpc";
import { ConnectDialog } from "./connect-form";
import type { Connection } from "./connection-params";
import { useSignIn } from "./use-sign-in";

/** Gives a connection a new credential, the way that it got its first. Render `dialog`. */
export function useReconnect(connection: Connection, scopes?: string[]) {
  const { service, connection_id, auth_type } = connection;
  const client = useTRPCClient();
  const signIn = useSignIn(toastFailure);
  const findForms = useMutation({
    mutationFn: () => client.list_connectable_services.query({ service }),
    meta: { skipRefresh: true },
    onError: toastFailure,
  });
  const connectable = findForms.data?.services[0];
  return {
    start: () => (auth_type === "oauth" ? signIn.mutate({ service, connection_id, scopes }) : findForms.mutate()),
    isPending: signIn.isPending || findForms.isPending,
    dialog: connectable && <ConnectDialog service={connectable} replaces={connection} onClose={findForms.reset} />,
  };
}
