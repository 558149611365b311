import { z } from "zod";
import { digest, newToken } from "@/server/platform/crypto/tokens";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { requireUnlimitedKey } from "../access/actions";
import type { Guarded } from "../access/escalation-guard";
import { applyChange } from "../audit/change";
import type { Core } from "../core";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { departureTopics } from "../people/memberships";
import { scimPrefix } from "./protocol";
import type { ScimContext } from "./resource-type";

const tokenTarget = "scim_token";

export async function authenticateScim(
  core: Core,
  token: string,
  operation: string,
  sourceAddress?: string,
): Promise<ScimContext> {
  const organization = await core.database.client.organization.findUnique({ where: { scimTokenHash: digest(token) } });
  if (!organization) {
    const message =
      "The SCIM token is missing, wrong or revoked. An owner makes one under Single sign-on; send it as `Authorization: Bearer TOKEN`.";
    throw new ToolgateError("UNAUTHENTICATED", message);
  }
  const organizationId = organization.id;
  // A list of skills is costly to load again, and a provider sends thousands of other changes in a row.
  const topics = departureTopics.filter((topic) => topic !== "skills" || operation === "scim_delete");
  return {
    organizationId,
    baseUrl: core.publicUrl + scimPrefix,
    rows: core.tenants.rows(organizationId),
    change: (write) => applyChange(core.tenants, { organizationId, sourceAddress, operation }, topics, write),
  };
}

async function readMaking(rows: ScopedTransaction) {
  // Sorted here, since with an ORDER BY SQLite walks the organization's whole history.
  const records = await rows.changeRecord.findMany({ where: { type: "sso", targetId: tokenTarget } });
  const [made] = records.sort((a, b) => b.revision - a.revision);
  if (!made?.after) return undefined;
  const owners = await rows.member.count({ where: { id: made.authorId ?? "", role: "owner", status: "active" } });
  return { at: made.createdAt, isByOwner: owners > 0 };
}

/** Its maker has seen the token. Once they are no owner it could lift their limits, so it only shuts leavers out. */
export async function requireOwnersToken(rows: ScopedTransaction): Promise<void> {
  if ((await readMaking(rows))?.isByOwner) return;
  const message =
    "Whoever made this token is no longer an owner, so it can only deactivate and delete users who are not owners. Have an owner replace it.";
  throw new ToolgateError("PERMISSION_DENIED", message);
}

async function saveToken({ rows, record, author }: Guarded, token: string | null): Promise<void> {
  const where = { id: author.organization.id };
  const { scimTokenHash: previous } = await rows.organization.findUniqueOrThrow({ where });
  if (!previous && !token) throw new ToolgateError("NOT_FOUND", "The organization has no SCIM token.");
  await rows.organization.update({ where, data: { scimTokenHash: token && digest(token) } });
  const state = (held: string | null) => (held ? { scim_token: "active" } : undefined);
  record({ type: "sso", subjectId: where.id, targetId: tokenTarget, before: state(previous), after: state(token) });
}

const byOwner = { input: z.strictObject({}), scope: "admin", action: "owner" } as const;
const address = z.object({ url: z.string() });

export const getScim = defineOperation({
  name: "get_scim",
  description: "Read the SCIM address, and whether the organization has a token for it.",
  route: "GET /scim",
  output: address.extend({
    token_created_at: z.string().nullable(),
    needs_new_token: z
      .boolean()
      .describe("Its maker is no longer an owner, so it only deactivates and deletes users who are not owners."),
  }),
  ...byOwner,
  annotations: reads,
  async run({ core, rows }) {
    const made = await readMaking(rows);
    return {
      url: core.publicUrl + scimPrefix,
      token_created_at: made?.at.toISOString() ?? null,
      needs_new_token: made?.isByOwner === false,
    };
  },
});

export const createScimToken = defineOperation({
  name: "create_scim_token",
  description: "Make the organization's SCIM token. An earlier one stops working.",
  route: "POST /scim/token",
  output: address.extend({ token: z.string().describe("Shown only this once.") }),
  ...byOwner,
  annotations: { ...overwrites, idempotentHint: false },
  async run(context) {
    requireUnlimitedKey(context.caller, "make a SCIM token");
    const token = newToken("tgscim");
    await context.change([], (guarded) => saveToken(guarded, token));
    return { url: context.core.publicUrl + scimPrefix, token };
  },
});

export const revokeScimToken = defineOperation({
  name: "revoke_scim_token",
  description: "Revoke the SCIM token. The people and groups that it made stay.",
  route: "DELETE /scim/token",
  output: address,
  ...byOwner,
  annotations: overwrites,
  async run(context) {
    await context.change([], (guarded) => saveToken(guarded, null));
    return { url: context.core.publicUrl + scimPrefix };
  },
});
