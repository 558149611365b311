import { redirect } from "next/navigation";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { getT, titled } from "@/app/_server/language";
import { isSignedIn } from "@/app/_server/session";
import { AuthCard } from "@/components/auth/auth-card";
import { SignInForm } from "@/components/auth/sign-in-form";
import { returnPath } from "@/components/auth/sign-in-path";
import { UnclaimedCard } from "@/components/auth/unclaimed-card";
import { msg } from "@/components/i18n/message";
import { SsoButtons } from "@/components/sso/sso-buttons";
import { runningGateway } from "@/server/interfaces/dashboard/gateway-handle";

export const generateMetadata = titled(msg("Sign in"));

export default async function SignInPage({ searchParams }: PageProps<"/sign-in">) {
  const t = await getT();
  const returnTo = returnPath((await searchParams).next);
  if (await isSignedIn()) redirect(returnTo);
  if (!(await runningGateway().isClaimed())) return <UnclaimedCard />;
  await preload(trpc.list_sign_in_providers.queryOptions({}));
  const isForApp = /^\/(authorize|device)\b/.test(returnTo);
  return (
    <AuthCard
      title={t("Sign in to Toolgate")}
      description={
        isForApp
          ? t("An app is asking to connect. You decide what it may do next.")
          : t("Govern the tools that your agents use.")
      }
    >
      <WithQueries>
        <SsoButtons next={returnTo === "/" ? undefined : returnTo}>
          <SignInForm returnTo={returnTo} />
        </SsoButtons>
      </WithQueries>
    </AuthCard>
  );
}
