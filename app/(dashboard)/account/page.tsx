import { preload, trpc, WithQueries } from "@/app/_server/api";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { AccountView } from "@/components/account/account-view";
import { msg } from "@/components/i18n/message";

export const generateMetadata = titled(msg("Your account"));

export default async function AccountPage() {
  await requireMe();
  await preload(trpc.list_identities.queryOptions({}));
  return (
    <WithQueries>
      <AccountView />
    </WithQueries>
  );
}
