import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { contextParams } from "@/components/context/context-params";
import { ContextView } from "@/components/context/context-view";
import { msg } from "@/components/i18n/message";

export const generateMetadata = titled(msg("Context"));

export default async function ContextPage({ searchParams }: PageProps<"/context">) {
  await requireMe();
  const { tab } = await createLoader(contextParams)(searchParams);
  await Promise.all([
    preload(trpc.get_context.queryOptions({})),
    tab === "merged" && preload(trpc.get_context.queryOptions({ format: "markdown" })),
  ]);
  return (
    <WithQueries>
      <ContextView />
    </WithQueries>
  );
}
