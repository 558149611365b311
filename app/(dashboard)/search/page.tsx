import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { requireMe } from "@/app/_server/viewer";
import { missesInput, searchQualityParams } from "@/components/search/search-quality-params";
import { SearchQualityView } from "@/components/search/search-quality-view";
import { PageNotAllowed } from "@/components/shell/page-states";

export const metadata = { title: "Search quality" };

export default async function SearchQualityPage({ searchParams }: PageProps<"/search">) {
  const me = await requireMe();
  if (!me.actions.includes("search:Read")) return <PageNotAllowed />;
  const params = await createLoader(searchQualityParams)(searchParams);
  if (params.tab === "meaning") await preload(trpc.get_embeddings.queryOptions({}));
  else if (params.tab === "learning") await preload(trpc.get_search_learning.queryOptions({}));
  else await preload(trpc.list_search_misses.queryOptions(missesInput(params)));
  return (
    <WithQueries>
      <SearchQualityView />
    </WithQueries>
  );
}
