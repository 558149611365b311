import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { msg } from "@/components/i18n/message";
import { ReferenceView } from "@/components/reference/reference-view";
import { runningGateway } from "@/server/interfaces/dashboard/gateway-handle";
import type { OpenApiDocument } from "@/server/interfaces/rest/openapi-document";

export const generateMetadata = titled(msg("API reference"));

export default async function ReferencePage() {
  await requireMe();
  return <ReferenceView document={JSON.parse(await runningGateway().openApiText()) as OpenApiDocument} />;
}
