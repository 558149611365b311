import { createLoader, parseAsString } from "nuqs/server";
import { load, trpc } from "@/app/_server/api";
import { consentPage } from "@/app/_server/consent-page";
import { RequestProblem } from "@/components/apps/request-problem";

export const metadata = { title: "Connect an app" };

const loadParams = createLoader({ request: parseAsString, organization: parseAsString });

export default async function AuthorizePage({ searchParams }: PageProps<"/authorize">) {
  const { request, organization } = await loadParams(searchParams);
  if (!request)
    return <RequestProblem problem="This link holds no request. Start connecting again from your client." />;
  // Nobody should sign in only to learn that the link is no good.
  const { problem, return_url, returns_to } = await load(trpc.check_authorization.queryOptions({ request }));
  if (problem) return <RequestProblem problem={problem} returnUrl={return_url} returnsTo={returns_to} />;
  return consentPage({
    subject: { request },
    organizationId: organization,
    refused: (message) => <RequestProblem problem={message} />,
  });
}
