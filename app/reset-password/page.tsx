import { redirect } from "next/navigation";
import { getT, titled } from "@/app/_server/language";
import { AuthCard } from "@/components/auth/auth-card";
import { ResetPasswordForm } from "@/components/auth/reset-password-form";
import { msg } from "@/components/i18n/message";

export const generateMetadata = titled(msg("Reset password"), { referrer: "no-referrer" });

export default async function ResetPasswordPage({ searchParams }: PageProps<"/reset-password">) {
  const t = await getT();
  const { token } = await searchParams;
  if (typeof token !== "string" || !token) redirect("/forgot-password");
  return (
    <AuthCard title={t("Choose a new password")} description={t("This signs you out everywhere else.")}>
      <ResetPasswordForm token={token} />
    </AuthCard>
  );
}
