import { QueryClient, type QueryClientConfig } from "@tanstack/react-query";
import { createTRPCClient, httpLink } from "@trpc/client";
import type { AppRouter } from "@/server/interfaces/trpc/router";
import { jsonTextTransformer } from "@/server/platform/json";

export function createApiClient(link: {
  url: string;
  fetch?: (url: RequestInfo | URL, init?: RequestInit) => Promise<Response>;
}) {
  return createTRPCClient<AppRouter>({ links: [httpLink({ ...link, transformer: jsonTextTransformer })] });
}

export function createQueryClient(caches: Pick<QueryClientConfig, "queryCache" | "mutationCache"> = {}): QueryClient {
  return new QueryClient({
    ...caches,
    defaultOptions: {
      // Long enough that the browser doesn't fetch again what the server has just rendered.
      // The gateway may be on this machine, so a browser that calls itself offline should still try.
      queries: { staleTime: 5000, retry: false, networkMode: "always" },
      mutations: { networkMode: "always" },
      dehydrate: { serializeData: jsonTextTransformer.serialize },
      hydrate: { deserializeData: jsonTextTransformer.deserialize },
    },
  });
}
