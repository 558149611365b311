import { createLoader, parseAsString } from "nuqs/server";
import { load, preload, trpc, WithQueries } from "@/app/_server/api";
import { getT, titled } from "@/app/_server/language";
import { isSignedIn } from "@/app/_server/session";
import { failureOf } from "@/components/api/failure";
import { AuthCard } from "@/components/auth/auth-card";
import { JoinForm } from "@/components/auth/join-form";
import { msg } from "@/components/i18n/message";
import { SsoButtons } from "@/components/sso/sso-buttons";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";

export const generateMetadata = titled(msg("Join"), { referrer: "no-referrer" });

async function readInvitation(token: string) {
  try {
    return await load(trpc.read_invitation.queryOptions({ token }));
  } catch (error) {
    if (["NOT_FOUND", "INVALID_ARGUMENTS"].includes(failureOf(error).code)) return undefined;
    throw error;
  }
}

export default async function JoinPage({ searchParams }: PageProps<"/join">) {
  const t = await getT();
  const { token } = await createLoader({ token: parseAsString.withDefault("") })(searchParams);
  const invitation = await readInvitation(token);
  if (!invitation) {
    return (
      <AuthCard title={t("This invitation no longer works")} description={t("It was used, withdrawn or has expired.")}>
        <p>
          {t.rich("Ask whoever invited you for a new link. If you have already joined, <link>sign in</link>.", {
            link: (text) => <TextLink href="/sign-in">{text}</TextLink>,
          })}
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
      title={t("Join {organization}", { organization: organization_name })}
      description={t(
        "You are invited to Toolgate as {role, select, owner {an owner} admin {an admin} other {a member}}.",
        { role },
      )}
    >
      <WithQueries>
        <div className="flex flex-col gap-4">
          {isSomeoneElse && (
            <Notice tone="warning">
              {t("You are signed in with another account. Joining signs you in as {email} instead.", { email })}
            </Notice>
          )}
          {sso_required && (
            <Notice tone="info">
              {t("{organization} requires single sign-on. Use your account for {email}.", {
                organization: organization_name,
                email,
              })}
            </Notice>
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
