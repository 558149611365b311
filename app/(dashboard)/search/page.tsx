import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { missesInput, searchQualityParams } from "@/components/search/search-quality-params";
import { SearchQualityView } from "@/components/search/search-quality-view";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Search quality"));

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
