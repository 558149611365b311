import { z } from "zod";
import { digest } from "@/server/platform/crypto/tokens";
import type { SsoProvider } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { recordAccountEvent } from "../audit/account-events";
import type { Core } from "../core";
import { enterableWith } from "../identity/sessions";
import { idField } from "../operations/fields";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { identityDigest, storedIdentity, type Person } from "./claims";
import { requireProvider } from "./provider-operations";

/** The only way that an identity comes to an existing account: its person is signed in to both. */
export async function linkIdentity(
  core: Core,
  { name }: SsoProvider,
  person: Person,
  { accountId, sourceAddress }: { accountId: string; sourceAddress?: string },
): Promise<void> {
  const { client } = core.database;
  const { identity } = person;
  const holder = await client.identity.findUnique({ where: { issuer_subject: identity } });
  if (holder?.accountId === accountId) return;
  if (holder)
    throw new ToolgateError("CONFLICT", `That ${name} user is linked to another account. Unlink it there first.`);
  if ((await client.identity.count({ where: { accountId, issuer: identity.issuer } })) > 0)
    throw new ToolgateError("CONFLICT", `Your account is linked to another ${name} user. Unlink that one first.`);
  const { email } = await client.account.findUniqueOrThrow({ where: { id: accountId } });
  await client.identity.create({ data: { ...storedIdentity(person, email), accountId } });
  await recordAccountEvent(core, accountId, {
    ...{ type: "sso", operation: "link_identity", sourceAddress, isOwnAct: true },
    targetId: identityDigest(identity),
    after: { provider: name, ...identity },
  });
}

const ownAccount = { scope: null, action: null } as const;

export const listIdentities = defineOperation({
  name: "list_identities",
  description: "List the sign-in providers, and which of them your account is linked to.",
  input: z.strictObject({}),
  output: z.object({
    providers: z.array(z.object({ provider_id: z.string(), name: z.string(), linked_at: z.string().nullable() })),
  }),
  ...ownAccount,
  annotations: reads,
  async run({ rows, caller: { member } }) {
    const identities = await rows.identity.findMany({ where: { accountId: member.accountId ?? "" } });
    const providers = (await rows.ssoProvider.findMany({ orderBy: { id: "asc" } })).map(({ id, name, issuer }) => ({
      provider_id: id,
      name,
      linked_at: identities.find((identity) => identity.issuer === issuer)?.createdAt.toISOString() ?? null,
    }));
    return { providers };
  },
});

/** How many of its organizations an account can sign in to, one way or another. */
async function countEnterable(rows: ScopedTransaction, id: string): Promise<number> {
  const { passwordHash, identities } = await rows.account.findUniqueOrThrow({
    where: { id },
    include: { identities: true },
  });
  const providers = await rows.ssoProvider.findMany({
    where: { issuer: { in: identities.map(({ issuer }) => issuer) } },
  });
  const ways = [...(passwordHash ? [null] : []), ...providers.map((provider) => provider.id)];
  if (ways.length === 0) return 0;
  const { _count } = await rows.account.findUniqueOrThrow({
    where: { id },
    select: { _count: { select: { members: { where: { OR: ways.map(enterableWith) } } } } },
  });
  return _count.members;
}

export const unlinkIdentity = defineOperation({
  name: "unlink_identity",
  description: "Stop signing in through a provider. Your other sessions that came through it end.",
  input: z.strictObject({ provider_id: idField }),
  output: z.object({ provider_id: z.string() }),
  ...ownAccount,
  annotations: overwrites,
  async run(context, { provider_id: providerId }) {
    const { sessionToken = "", sourceAddress } = context.origin;
    const accountId = context.caller.member.accountId ?? "";
    const before = await context.change([], async ({ rows }) => {
      const { name, issuer } = await requireProvider(rows, providerId);
      const identity = await rows.identity.findFirst({ where: { accountId, issuer } });
      if (!identity) throw new ToolgateError("NOT_FOUND", `Your account is not linked to ${name}.`);
      const enterable = await countEnterable(rows, accountId);
      await rows.identity.deleteMany({ where: { accountId, issuer } });
      if ((await countEnterable(rows, accountId)) < enterable) {
        const message = `Unlinking ${name} would lock you out: it is your only way to sign in, or an organization of yours requires it.`;
        throw new ToolgateError("CONFLICT", message, { reason: "lockout" });
      }
      await rows.session.deleteMany({ where: { accountId, providerId, tokenHash: { not: digest(sessionToken) } } });
      return { provider: name, issuer, subject: identity.subject };
    });
    await recordAccountEvent(context.core, accountId, {
      ...{ type: "sso", operation: "unlink_identity", sourceAddress, isOwnAct: true },
      targetId: identityDigest(before),
      before,
    });
    return { provider_id: providerId };
  },
});
