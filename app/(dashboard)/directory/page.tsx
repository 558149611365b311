import { setTimeout as sleep } from "node:timers/promises";
import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { apiListInput, directoryParams, registryInput } from "@/components/directory/directory-params";
import { DirectoryView } from "@/components/directory/directory-view";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Directory"));

/** After this the page is sent without a public list's entries, and the browser waits for them. */
const patienceMs = 1500;

export default async function DirectoryPage({ searchParams }: PageProps<"/directory">) {
  if (!(await requireMe()).actions.includes("services:Manage")) return <PageNotAllowed />;
  const { source, q, page, cursor } = await createLoader(directoryParams)(searchParams);
  const query = q.trim();
  const outside = Promise.all([
    source === "registry" && preload(trpc.search_mcp_registry.queryOptions(registryInput(query, cursor))),
    source === "apis" && preload(trpc.search_apis_guru.queryOptions(apiListInput(query, page))),
  ]);
  await Promise.all([preload(trpc.list_directory.queryOptions({ query })), Promise.race([outside, sleep(patienceMs)])]);
  return (
    <WithQueries>
      <DirectoryView />
    </WithQueries>
  );
}
