import { redirect } from "next/navigation";
import { getT, titled } from "@/app/_server/language";
import { AuthCard } from "@/components/auth/auth-card";
import { SetupForm } from "@/components/auth/setup-form";
import { UnclaimedCard } from "@/components/auth/unclaimed-card";
import { msg } from "@/components/i18n/message";
import { runningGateway } from "@/server/interfaces/dashboard/gateway-handle";

export const generateMetadata = titled(msg("Set up"));

export default async function SetupPage({ searchParams }: PageProps<"/setup">) {
  const t = await getT();
  const { token } = await searchParams;
  if (await runningGateway().isClaimed()) redirect("/");
  if (typeof token !== "string") return <UnclaimedCard />;
  return (
    <AuthCard
      title={t("Set up Toolgate")}
      description={t("Create the account that runs this instance, and its first organization.")}
    >
      <SetupForm token={token} />
    </AuthCard>
  );
}
