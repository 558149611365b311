import { createLoader } from "nuqs/server";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { keyListInput, keyListParams } from "@/components/keys/key-params";
import { KeysView } from "@/components/keys/keys-view";

export const generateMetadata = titled(msg("Keys"));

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
