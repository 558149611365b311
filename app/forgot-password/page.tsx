import { getT, titled } from "@/app/_server/language";
import { AuthCard } from "@/components/auth/auth-card";
import { ForgotPasswordForm } from "@/components/auth/forgot-password-form";
import { msg } from "@/components/i18n/message";

export const generateMetadata = titled(msg("Forgot password"));

export default async function ForgotPasswordPage() {
  const t = await getT();
  return (
    <AuthCard title={t("Forgot your password?")} description={t("A link lets you choose a new one.")}>
      <ForgotPasswordForm />
    </AuthCard>
  );
}
