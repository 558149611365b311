import { QueryClient, type QueryClientConfig } from "@tanstack/react-query";
import { createTRPCClient, httpLink, splitLink } from "@trpc/client";
import type { AppRouter } from "@/server/interfaces/trpc/router";
import { jsonTextTransformer } from "@/server/platform/json";

/** A draft can be too long for an address, and may hold arguments that don't belong in one. */
const queriesWithDrafts = new Set(["preview_parameter_policies", "replay_rule"]);

export function createApiClient(link: {
  url: string;
  fetch?: (url: RequestInfo | URL, init?: RequestInit) => Promise<Response>;
}) {
  const options = { ...link, transformer: jsonTextTransformer };
  const byMethod = splitLink<AppRouter>({
    // A server component's own `fetch` dials nothing, and carries no body.
    condition: ({ path }) => !link.fetch && queriesWithDrafts.has(path),
    true: httpLink({ ...options, methodOverride: "POST" }),
    false: httpLink(options),
  });
  return createTRPCClient<AppRouter>({ links: [byMethod] });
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
