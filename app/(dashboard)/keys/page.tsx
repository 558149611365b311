import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { requireMe } from "@/app/_server/viewer";
import { keyListInput, keyListParams } from "@/components/keys/key-params";
import { KeysView } from "@/components/keys/keys-view";

export const metadata = { title: "Keys" };

export default async function KeysPage({ searchParams }: PageProps<"/keys">) {
  await requireMe();
  const { page } = await createLoader(keyListParams)(searchParams);
  await preload(trpc.list_keys.queryOptions(keyListInput(page)));
  return (
    <WithQueries>
      <KeysView />
    </WithQueries>
  );
}
