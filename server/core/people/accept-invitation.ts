import { z } from "zod";
import { hashPassword } from "@/server/platform/crypto/passwords";
import { digest } from "@/server/platform/crypto/tokens";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { parseInput } from "@/server/platform/parse-input";
import type { Catalog } from "../catalog/catalog";
import { requireNoMoreRights } from "../access/escalation-guard";
import { applyChange } from "../audit/change";
import type { Core } from "../core";
import { passwordField } from "../identity/account-fields";
import { requireMember } from "../identity/load-callers";
import { checkPassword } from "../identity/sign-in";
import { labelField, lineField } from "../operations/fields";
import { definePublicOperation } from "../operations/public-operation";
import { editMember, joinTopics } from "./memberships";

const tokenField = lineField(200);
export const liveInvitation = (token: string) => ({
  tokenHash: digest(token),
  expiresAt: { gt: new Date() },
  member: { status: "active" },
});
export const deadLink = () =>
  new ToolgateError("NOT_FOUND", "This invitation was used, withdrawn or has expired. Ask for a new one.");

export async function findInvitation({ database: { client } }: Core, token: string) {
  const invitation = await client.invitation.findFirst({
    where: liveInvitation(token),
    include: { member: { include: { organization: true } } },
  });
  if (!invitation) throw deadLink();
  const { member } = invitation;
  const email = member.email ?? "";
  return { member, email, account: await client.account.findUnique({ where: { email } }) };
}

export const readInvitation = definePublicOperation({
  name: "read_invitation",
  input: z.strictObject({ token: tokenField }),
  readOnly: true,
  async run({ core, caller }, { token }) {
    const { member, email, account } = await findInvitation(core, token);
    const { name, ssoProviderId, ssoRequired } = member.organization;
    return {
      organization_name: name,
      email,
      name: member.name === email ? "" : member.name,
      role: member.role,
      has_account: account !== null,
      is_signed_in_as_invitee: account !== null && account.id === caller?.member.accountId,
      sso_provider_id: ssoProviderId,
      sso_required: ssoRequired,
    };
  },
});

/** Whoever sent a link could use it, so it must still give no more than they have. */
export async function requireLinkWithinInviter(
  rows: ScopedTransaction,
  catalog: Catalog,
  memberId: string,
  invitedById: string,
): Promise<void> {
  const [author, invitee] = [await requireMember(rows, invitedById), await requireMember(rows, memberId)];
  await requireNoMoreRights({ rows, author, catalog }, invitee).catch((error: unknown) => {
    if (!(error instanceof ToolgateError) || error.code !== "PERMISSION_DENIED") throw error;
    throw new ToolgateError(
      "PERMISSION_DENIED",
      "This invitation now gives more than its sender has. Ask an owner for a new link.",
      error.details,
    );
  });
}

export const acceptInvitation = definePublicOperation({
  name: "accept_invitation",
  input: z.strictObject({
    token: tokenField,
    name: labelField,
    /** A newcomer's new password, or else the account's own. Not needed when signed in as the invitee. */
    password: z.string().max(1024).optional(),
  }),
  readOnly: false,
  async run({ core, caller, origin }, { token, name, password }) {
    const { member, email, account } = await findInvitation(core, token);
    const { organizationId } = member;
    let passwordHash: string | undefined;
    if (!account) {
      if (member.organization.ssoRequired)
        throw new ToolgateError("PERMISSION_DENIED", "This organization is joined by single sign-on.");
      passwordHash = await hashPassword(parseInput(z.object({ password: passwordField }), { password }).password);
    } else if (account.id !== caller?.member.accountId) {
      // The link proves the invitation, not the account.
      await checkPassword(core, { email, password: password ?? "", address: origin.sourceAddress ?? "" });
    }

    const catalog = await core.catalogs.of(organizationId);
    const author = {
      organizationId,
      authorId: member.id,
      sourceAddress: origin.sourceAddress,
      operation: "accept_invitation",
    };
    await applyChange(core.tenants, author, joinTopics, async (changing) => {
      const { rows } = changing;
      const invitation = await rows.invitation.findFirst({ where: liveInvitation(token) });
      if (!invitation) throw deadLink();
      await requireLinkWithinInviter(rows, catalog, member.id, invitation.invitedById);
      if (!account && (await rows.account.count({ where: { email } })) > 0) {
        throw new ToolgateError("CONFLICT", `An account for ${email} was created just now. Open the link again.`);
      }
      const { id: accountId } =
        account ?? (await rows.account.create({ data: { id: newId(), email, passwordHash, isOperator: false } }));
      if ((await rows.member.count({ where: { accountId } })) > 0)
        throw new ToolgateError("CONFLICT", "You are already a member.");
      await editMember(changing, member.id, { accountId, name });
    });
    return { email, organization_id: organizationId };
  },
});
