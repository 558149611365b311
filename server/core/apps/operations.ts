import { z } from "zod";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { describeKey, keyDescription } from "../identity/key-description";
import { managesKeys, readableKeys, requireRevocable } from "../identity/key-operations";
import { notRemoved, requireMember } from "../identity/load-callers";
import { markRevoked } from "../identity/revoke-key";
import { idField, pageFields, pageSummary, summarizePage } from "../operations/fields";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { verifiedHostOf } from "./client-metadata";
import { checkAuthorization, decideAuthorization, getAuthorization } from "./consent-operations";
import { standingGrants } from "./grant-store";
import { placeOf } from "./redirect-uris";

const keysMade = z.int().describe("Keys that were made with it and are not revoked. They outlast it.");

/** For each of these keys that made any. */
async function countKeysMade(rows: ScopedTransaction, keyIds: string[]): Promise<Map<string | null, number>> {
  const makings = await rows.changeRecord.findMany({
    where: { type: "key", keyId: { in: keyIds }, before: null },
    select: { keyId: true, targetId: true },
  });
  const counts = new Map<string | null, number>();
  for (const maker of new Set(makings.map(({ keyId }) => keyId))) {
    const made = makings.flatMap(({ keyId, targetId }) => (keyId === maker && targetId) || []);
    counts.set(maker, await rows.apiKey.count({ where: { id: { in: made }, revokedAt: null } }));
  }
  return counts;
}

const connectedApp = keyDescription.omit({ key_id: true, hint: true, status: true }).extend({
  app_id: z.string().describe("Also its key_id, in logs and pauses."),
  client_id: z.string().describe("Empty for a device that gave only a name."),
  verified_host: z.string().nullable().describe("Where its metadata document is, if it has one and is no device."),
  flow: z.enum(["browser", "device"]),
  returns_to: z.string().nullable(),
  user_name: z.string(),
  user_role: z.string(),
  last_used_at: z.string().nullable(),
  keys_made: keysMade,
});

const listApps = defineOperation({
  name: "list_apps",
  description: "List connected apps and devices, newest first: everyone's if you may see them, else your own.",
  route: "GET /apps",
  input: z.strictObject({ user_id: idField.optional(), ...pageFields(50, 200) }),
  output: z.object({ apps: z.array(connectedApp), ...pageSummary }),
  ...managesKeys,
  annotations: reads,
  async run(context, input) {
    const { core, rows } = context;
    const where = { ...(await readableKeys(context, input.user_id)), ...standingGrants() };
    const found = await rows.apiKey.findMany({
      where,
      include: { member: true, grant: true },
      orderBy: { id: "desc" },
      skip: input.offset,
      take: input.limit,
    });
    const devices = found.filter(({ grant }) => !grant?.redirectUri).map(({ id }) => id);
    const made = await countKeysMade(rows, devices);
    const apps = found.map((row) => {
      const { key_id, hint, status, ...limits } = describeKey(row);
      const [clientId, redirectUri] = [row.clientId as string, row.grant?.redirectUri];
      return {
        app_id: key_id,
        ...limits,
        client_id: clientId,
        verified_host: verifiedHostOf(clientId, redirectUri),
        flow: redirectUri ? ("browser" as const) : ("device" as const),
        returns_to: redirectUri ? placeOf(redirectUri).name : null,
        user_name: row.member.name,
        user_role: row.member.role,
        last_used_at: core.keyUsage.lastUseOf(row)?.toISOString() ?? null,
        keys_made: made.get(key_id) ?? 0,
      };
    });
    return { apps, ...summarizePage(await rows.apiKey.count({ where }), input) };
  },
});

const revokeApp = defineOperation({
  name: "revoke_app",
  description: "Disconnect an app or a device for good. Its next call and its next refresh are refused.",
  route: "DELETE /apps/{app_id}",
  input: z.strictObject({ app_id: idField }),
  output: z.object({ app_id: z.string(), status: z.literal("revoked"), keys_made: keysMade }),
  ...managesKeys,
  annotations: overwrites,
  run: (context, { app_id }) =>
    context.change(["access"], async (guarded) => {
      const { rows, author } = guarded;
      const key = await rows.apiKey.findFirst({ where: { id: app_id, clientId: { not: null }, member: notRemoved } });
      if (!key) throw new ToolgateError("NOT_FOUND", `No app has the id \`${app_id}\`. Call list_apps for the ids.`);
      requireRevocable(author, await requireMember(rows, key.memberId));
      await markRevoked(guarded, app_id);
      return { app_id, status: "revoked" as const, keys_made: (await countKeysMade(rows, [app_id])).get(app_id) ?? 0 };
    }),
});

export const appOperations = [listApps, revokeApp, getAuthorization, decideAuthorization] as const;
export const publicAppOperations = [checkAuthorization] as const;
