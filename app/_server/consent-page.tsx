import type { ReactNode } from "react";
import { failureOf } from "@/components/api/failure";
import type { ConsentSubject } from "@/components/apps/authorization";
import { ConsentForm } from "@/components/apps/consent-form";
import { ViewerProvider } from "@/components/shell/viewer";
import { runningGateway } from "@/server/interfaces/dashboard/gateway-handle";
import { load, trpc } from "./api";
import { requireMe } from "./viewer";

interface ConsentPageProps {
  subject: ConsentSubject;
  organizationId: string | null;
  /** The page for a request or code that the gateway refuses. */
  refused: (message: string) => ReactNode;
}

const refusalCodes = ["NOT_FOUND", "INVALID_ARGUMENTS", "PERMISSION_DENIED", "RATE_LIMITED"];

/** Leads through the sign-in, if need be, to the consent form. */
export async function consentPage({ subject, organizationId, refused }: ConsentPageProps): Promise<ReactNode> {
  const me = await requireMe();
  let authorization;
  try {
    const input = { ...subject, organization_id: organizationId ?? undefined };
    authorization = await load(trpc.get_authorization.queryOptions(input));
  } catch (error) {
    const { code, message } = failureOf(error);
    if (!refusalCodes.includes(code)) throw error;
    return refused(message);
  }
  return (
    <ViewerProvider me={me} publicUrl={runningGateway().publicUrl}>
      <ConsentForm subject={subject} authorization={authorization} />
    </ViewerProvider>
  );
}
