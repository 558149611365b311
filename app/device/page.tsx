import { createLoader, parseAsString } from "nuqs/server";
import { consentPage } from "@/app/_server/consent-page";
import { titled } from "@/app/_server/language";
import { requireMe } from "@/app/_server/viewer";
import { DeviceCodeForm } from "@/components/apps/device-code-form";
import { msg } from "@/components/i18n/message";

export const generateMetadata = titled(msg("Connect a device"));

const loadParams = createLoader({ user_code: parseAsString, organization: parseAsString });

export default async function DevicePage({ searchParams }: PageProps<"/device">) {
  await requireMe();
  const { user_code, organization } = await loadParams(searchParams);
  if (!user_code?.trim()) return <DeviceCodeForm />;
  return consentPage({
    subject: { user_code },
    organizationId: organization,
    refused: (message) => <DeviceCodeForm typed={user_code} error={message} />,
  });
}
