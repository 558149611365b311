import { createLoader, parseAsString } from "nuqs/server";
import { load, trpc } from "@/app/_server/api";
import { consentPage } from "@/app/_server/consent-page";
import { getT, titled } from "@/app/_server/language";
import { RequestProblem } from "@/components/apps/request-problem";
import { msg } from "@/components/i18n/message";

export const generateMetadata = titled(msg("Connect an app"));

const loadParams = createLoader({ request: parseAsString, organization: parseAsString });

export default async function AuthorizePage({ searchParams }: PageProps<"/authorize">) {
  const t = await getT();
  const { request, organization } = await loadParams(searchParams);
  if (!request)
    return <RequestProblem problem={t("This link holds no request. Start connecting again from your client.")} />;
  // Nobody should sign in only to learn that the link is no good.
  const { problem, return_url, returns_to } = await load(trpc.check_authorization.queryOptions({ request }));
  if (problem) return <RequestProblem problem={problem} returnUrl={return_url} returnsTo={returns_to} />;
  return consentPage({
    subject: { request },
    organizationId: organization,
    refused: (message) => <RequestProblem problem={message} />,
  });
}
