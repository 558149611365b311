import { z } from "zod";
import { digest, newToken } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { dayMs } from "@/server/platform/limits";
import { requireAction, requireManageable, requireUnlimitedKey } from "../access/actions";
import { escalation, requireNoMoreRights, type Guarded } from "../access/escalation-guard";
import { inheritLimits } from "../access/inheritance";
import { emailField } from "../identity/account-fields";
import { roles } from "../identity/caller";
import { requireMember } from "../identity/load-callers";
import { idField, labelField } from "../operations/fields";
import { adds, defineOperation, type OperationContext } from "../operations/operation";
import { inheritSpendingLimits } from "../wallet/raising";
import { inheritedLimitCount } from "./create-agent";
import { changeGroupMembers, requireGroup, requireHandEditable } from "./groups";
import { addMember } from "./memberships";

// An invitation is a membership that waits for its person, so groups and rules can be set before they join.

const lifetimeDays = 7;

const invitation = z.object({
  user_id: z.string(),
  email: z.string(),
  link: z.string().describe("Shown only this once. Whoever opens it joins under that address."),
  expires_at: z.string(),
  mail: z.enum(["sent", "not_configured", "failed"]),
});

const invites = { scope: "admin", action: "members:Manage", annotations: { ...adds, openWorldHint: true } } as const;

function newLink() {
  return { token: newToken("tgi"), expiresAt: new Date(Date.now() + lifetimeDays * dayMs) };
}

type Link = ReturnType<typeof newLink>;

async function saveLink(
  { rows, record, author }: Guarded,
  memberId: string,
  { token, expiresAt }: Link,
): Promise<void> {
  requireUnlimitedKey(author, "invite a person");
  await rows.invitation.deleteMany({ where: { memberId } });
  const owner = { memberId, organizationId: author.organization.id, invitedById: author.member.id };
  await rows.invitation.create({ data: { ...owner, tokenHash: digest(token), expiresAt } });
  record({ type: "invitation", subjectId: memberId, after: { expires_at: expiresAt.toISOString() } });
}

async function deliver({ core, caller, rows }: OperationContext, memberId: string, { token, expiresAt }: Link) {
  const email = (await rows.member.findUniqueOrThrow({ where: { id: memberId } })).email ?? "";
  const link = `${core.publicUrl}/join?token=${token}`;
  const { member, organization } = caller;
  const mail = await core.mailer.send({
    to: email,
    subject: `Join ${organization.name} on Toolgate`,
    text: `${member.name} has invited you to ${organization.name} on Toolgate.\n\n${link}\n\nThe link works once, for ${lifetimeDays} days.\n`,
  });
  return { user_id: memberId, email, link, expires_at: expiresAt.toISOString(), mail };
}

export const inviteUser = defineOperation({
  name: "invite_user",
  description: "Invite a person. It answers their link, and mails it if the operator has set up mail.",
  route: "POST /invitations",
  input: z.strictObject({
    email: emailField,
    name: labelField.optional(),
    role: z.enum(roles).default("member"),
    group_ids: z.array(idField).max(100).default([]),
  }),
  output: invitation.extend({ inherited_limit_count: inheritedLimitCount }),
  ...invites,
  async run(context, { email, name = email, role, group_ids }) {
    const [id, link] = [newId(), newLink()];
    const inherited_limit_count = await context.changeRights({ subjectIds: [id] }, async (guarded) => {
      const { rows, author } = guarded;
      if (group_ids.length > 0) requireAction(author, "groups:Manage");
      await addMember(guarded, { id, organizationId: author.organization.id, kind: "person", email, name, role });
      for (const groupId of group_ids) {
        const group = await requireGroup(rows, groupId);
        await requireHandEditable(guarded, group, [id]);
        await changeGroupMembers(guarded, group, { add: [id] });
      }
      await saveLink(guarded, id, link);
      return (await inheritLimits(guarded, id)) + (await inheritSpendingLimits(guarded, { id, kind: "person", name }));
    });
    return { ...(await deliver(context, id, link)), inherited_limit_count };
  },
});

export const renewInvitation = defineOperation({
  name: "renew_invitation",
  description:
    "Make a new link for a person who has not joined yet. Their old link stops working. To withdraw one, use remove_user.",
  route: "POST /users/{user_id}/invitation",
  input: z.strictObject({ user_id: idField }),
  output: invitation.extend({ inherited_limit_count: inheritedLimitCount }),
  ...invites,
  async run(context, { user_id }) {
    const link = newLink();
    const inherited_limit_count = await context.changeRights({ subjectIds: [user_id] }, async (guarded) => {
      const { rows, author } = guarded;
      const invitee = await requireMember(rows, user_id);
      const { kind, accountId, name } = invitee.member;
      if (kind === "agent" || accountId) throw new ToolgateError("CONFLICT", `${name} is not waiting to join.`);
      requireManageable(author.member, invitee.member);
      const { scimAttributes } = await rows.member.findUniqueOrThrow({ where: { id: user_id } });
      if (scimAttributes !== null && author.member.role !== "owner")
        throw escalation(
          `The identity provider made this seat, so whoever opened a link would get all that it gives ${name}.`,
        );
      const count = (await inheritLimits(guarded, user_id)) + (await inheritSpendingLimits(guarded, invitee.member));
      await requireNoMoreRights(guarded, await requireMember(rows, user_id));
      await saveLink(guarded, user_id, link);
      return count;
    });
    return { ...(await deliver(context, user_id, link)), inherited_limit_count };
  },
});
