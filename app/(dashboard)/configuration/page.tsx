import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { ConfigurationView } from "@/components/configuration/configuration-view";
import { msg } from "@/components/i18n/message";
import { PageNotAllowed } from "@/components/shell/page-states";

export const generateMetadata = titled(msg("Configuration file"));

const readActions = ["services:Read", "members:Read", "tool-permissions:Read", "policies:Read"] as const;

export default async function ConfigurationPage() {
  const me = await requireMe();
  return readActions.every((action) => me.actions.includes(action)) ? <ConfigurationView /> : <PageNotAllowed />;
}
