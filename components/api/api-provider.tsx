"use client";

import { MutationCache, QueryCache, QueryClientProvider, type QueryClient } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { flushSync } from "react-dom";
import { signInPath } from "@/components/auth/sign-in-path";
import { createApiClient, createQueryClient } from "./create-client";
import { failureOf } from "./failure";
import { TRPCProvider } from "./trpc";

declare module "@tanstack/react-query" {
  interface Register {
    mutationMeta: {
      /** For a mutation that changes nothing, or that is followed by leaving the page. */
      skipRefresh?: boolean;
      /** Stops showing what the mutation removed, which the refresh would otherwise ask for. */
      beforeRefresh?: () => unknown;
      /** It needs no session, so `UNAUTHENTICATED` means a wrong password. */
      isPublic?: boolean;
    };
  }
}

function signInWhenSessionEnds(error: unknown): void {
  if (failureOf(error).code === "UNAUTHENTICATED") location.assign(signInPath(location.pathname + location.search));
}

function createBrowserQueryClient(): QueryClient {
  const queryClient = createQueryClient({
    queryCache: new QueryCache({ onError: signInWhenSessionEnds }),
    mutationCache: new MutationCache({
      onError(error, _input, _context, mutation) {
        if (!mutation.meta?.isPublic) signInWhenSessionEnds(error);
      },
      // Every change refreshes what is on screen, so no form has to know which lists it affects.
      async onSuccess(_data, _input, _context, { meta }) {
        // Rendered at once: the address can change before React has let go of the query.
        if (meta?.beforeRefresh) await flushSync(meta.beforeRefresh);
        await queryClient.invalidateQueries({ refetchType: meta?.skipRefresh ? "none" : "active" });
      },
    }),
  });
  return queryClient;
}

export function ApiProvider({ children }: { children: ReactNode }) {
  const [queryClient] = useState(createBrowserQueryClient);
  const [apiClient] = useState(() => createApiClient({ url: "/api/trpc" }));
  return (
    <QueryClientProvider client={queryClient}>
      <TRPCProvider trpcClient={apiClient} queryClient={queryClient}>
        {children}
      </TRPCProvider>
    </QueryClientProvider>
  );
}
