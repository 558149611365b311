import { createLoader, parseAsString } from "nuqs/server";
import { load, preload, trpc, WithQueries } from "@/app/_server/api";
import { isSignedIn } from "@/app/_server/session";
import { failureOf } from "@/components/api/failure";
import { AuthCard } from "@/components/auth/auth-card";
import { JoinForm } from "@/components/auth/join-form";
import { SsoButtons } from "@/components/sso/sso-buttons";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";

export const metadata = { title: "Join", referrer: "no-referrer" };

async function readInvitation(token: string) {
  try {
    return await load(trpc.read_invitation.queryOptions({ token }));
  } catch (error) {
    if (["NOT_FOUND", "INVALID_ARGUMENTS"].includes(failureOf(error).code)) return undefined;
    throw error;
  }
}

export default async function JoinPage({ searchParams }: PageProps<"/join">) {
  const { token } = await createLoader({ token: parseAsString.withDefault("") })(searchParams);
  const invitation = await readInvitation(token);
  if (!invitation) {
    return (
      <AuthCard title="This invitation no longer works" description="It was used, withdrawn or has expired.">
        <p>
          Ask whoever invited you for a new link. If you have already joined,{" "}
          <TextLink href="/sign-in">sign in</TextLink>.
        </p>
      </AuthCard>
    );
  }
  const { organization_name, email, role, has_account, sso_required, sso_provider_id } = invitation;
  await preload(trpc.list_sign_in_providers.queryOptions({}));
  const form = <JoinForm token={token} invitation={invitation} />;
  const isSomeoneElse = !invitation.is_signed_in_as_invitee && (await isSignedIn());
  return (
    <AuthCard
      title={`Join ${organization_name}`}
      description={`You are invited to Toolgate as ${role === "member" ? "a" : "an"} ${role}.`}
    >
      <WithQueries>
        <div className="flex flex-col gap-4">
          {isSomeoneElse && (
            <Notice tone="warning">{`You are signed in with another account. Joining signs you in as ${email} instead.`}</Notice>
          )}
          {sso_required && (
            <Notice tone="info">{`${organization_name} requires single sign-on. Use your account for ${email}.`}</Notice>
          )}
          {invitation.is_signed_in_as_invitee ? (
            form
          ) : (
            <SsoButtons invitation={token} providerId={sso_provider_id}>
              {(has_account || !sso_required) && form}
            </SsoButtons>
          )}
        </div>
      </WithQueries>
    </AuthCard>
  );
}
