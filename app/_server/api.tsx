import { dehydrate, HydrationBoundary, noop, type QueryExecuteOptions, type QueryKey } from "@tanstack/react-query";
import { createTRPCOptionsProxy } from "@trpc/tanstack-react-query";
import { headers } from "next/headers";
import { cache, type ReactNode } from "react";
import { createApiClient, createQueryClient } from "@/components/api/create-client";
import { runningGateway } from "@/server/interfaces/dashboard/gateway-handle";
import type { AppRouter } from "@/server/interfaces/trpc/router";

/** One for each request. */
const queries = cache(() => createQueryClient());

async function fetchInProcess(url: RequestInfo | URL): Promise<Response> {
  const cookie = (await headers()).get("cookie") ?? "";
  const { status, body } = await runningGateway().queryTrpc(new Request(url).url, cookie);
  return new Response(body, { status });
}

export const trpc = createTRPCOptionsProxy<AppRouter>({
  // Never dialed: a `Request` only needs its address to be absolute.
  client: createApiClient({ url: "http://localhost/api/trpc", fetch: fetchInProcess }),
  queryClient: queries,
});

type Query<Data, Failure, Key extends QueryKey> = QueryExecuteOptions<Data, Failure, Data, Data, Key>;

export function load<Data, Failure, Key extends QueryKey>(query: Query<Data, Failure, Key>): Promise<Data> {
  return queries().query(query);
}

/** Never fails the page: the component asks again from the browser, and shows the failure in its own place. */
export async function preload<Data, Failure, Key extends QueryKey>(query: Query<Data, Failure, Key>): Promise<void> {
  await load(query).catch(noop);
}

/** Hands what this request has loaded to the client components inside, so that the first paint has its data. */
export function WithQueries({ children }: { children: ReactNode }) {
  return <HydrationBoundary state={dehydrate(queries())}>{children}</HydrationBoundary>;
}
