import { load, preload, trpc, WithQueries } from "@/app/_server/api";
import { orNotFound } from "@/app/_server/or-not-found";
import { requireMe } from "@/app/_server/viewer";
import { ratingsInput } from "@/components/feedback/report-params";
import { isCallable } from "@/components/tools/tool-params";
import { ToolView } from "@/components/tools/tool-view";

export async function generateMetadata({ params }: PageProps<"/tools/[name]">) {
  return { title: (await params).name };
}

export default async function ToolPage({ params }: PageProps<"/tools/[name]">) {
  const me = await requireMe();
  const { name } = await params;
  const asCaller = trpc.describe_tool.queryOptions({ tool_name: name });
  const ratings = me.actions.includes("reports:Manage")
    ? preload(trpc.list_ratings.queryOptions(ratingsInput(name)))
    : preload(trpc.get_tool_ratings.queryOptions({ tool_name: name }));
  if (me.actions.includes("services:Read")) {
    const tool = await orNotFound(load(trpc.get_tool.queryOptions({ tool_name: name })));
    await Promise.all([
      isCallable(tool) && preload(asCaller),
      preload(trpc.get_service.queryOptions({ service: tool.service })),
    ]);
  } else {
    await orNotFound(load(asCaller));
  }
  await ratings;
  return (
    <WithQueries>
      <ToolView name={name} />
    </WithQueries>
  );
}
