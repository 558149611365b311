import { requireMe } from "@/app/_server/viewer";
import { AccountView } from "@/components/account/account-view";

export const metadata = { title: "Your account" };

export default async function AccountPage() {
  await requireMe();
  return <AccountView />;
}
