import { redirect } from "next/navigation";
import { AuthCard } from "@/components/auth/auth-card";
import { SetupForm } from "@/components/auth/setup-form";
import { UnclaimedCard } from "@/components/auth/unclaimed-card";
import { runningGateway } from "@/server/interfaces/dashboard/gateway-handle";

export const metadata = { title: "Set up" };

export default async function SetupPage({ searchParams }: PageProps<"/setup">) {
  const { token } = await searchParams;
  if (await runningGateway().isClaimed()) redirect("/");
  if (typeof token !== "string") return <UnclaimedCard />;
  return (
    <AuthCard
      title="Set up Toolgate"
      description="Create the account that runs this instance, and its first organization."
    >
      <SetupForm token={token} />
    </AuthCard>
  );
}
