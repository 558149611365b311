import { requireMe } from "@/app/_server/viewer";
import { ConfigurationView } from "@/components/configuration/configuration-view";
import { PageNotAllowed } from "@/components/shell/page-states";

export const metadata = { title: "Configuration file" };

const readActions = ["services:Read", "members:Read", "tool-permissions:Read", "policies:Read"] as const;

export default async function ConfigurationPage() {
  const me = await requireMe();
  return readActions.every((action) => me.actions.includes(action)) ? <ConfigurationView /> : <PageNotAllowed />;
}
