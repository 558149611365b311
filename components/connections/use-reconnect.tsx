import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import { ConnectDialog } from "./connect-form";
import type { Connection } from "./connection-params";
import { useSignIn } from "./use-sign-in";

/** Gives a connection a new credential, the way that it got its first. Render `dialog`. */
export function useReconnect(connection: Connection, scopes?: string[]) {
  const { service, connection_id, auth_type } = connection;
  const [isPasting, setPasting] = useState(false);
  const signIn = useSignIn(toastFailure);
  const found = useQuery(useTRPC().list_connectable_services.queryOptions({ service }, { enabled: isPasting }));
  const connectable = found.data?.services[0];
  return {
    start: () => (auth_type === "oauth" ? signIn.mutate({ service, connection_id, scopes }) : setPasting(true)),
    isPending: signIn.isPending || found.isLoading,
    dialog: isPasting && connectable && (
      <ConnectDialog service={connectable} replaces={connection} onClose={() => setPasting(false)} />
    ),
  };
}
