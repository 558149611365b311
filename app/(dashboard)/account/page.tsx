import { preload, trpc, WithQueries } from "@/app/_server/api";
import { requireMe } from "@/app/_server/viewer";
import { AccountView } from "@/components/account/account-view";

export const metadata = { title: "Your account" };

export default async function AccountPage() {
  await requireMe();
  await preload(trpc.list_identities.queryOptions({}));
  return (
    <WithQueries>
      <AccountView />
    </WithQueries>
  );
}
