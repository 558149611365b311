import { z } from "zod";
import { version } from "@/server/platform/version";
import { gatewayService } from "../catalog/logged-services";
import { catalogOf } from "../catalog/lookup";
import { defineOperation, reads } from "../operations/operation";

export const healthCheck = defineOperation({
  name: "health_check",
  group: "core",
  description: "Check that the gateway, its database and your key work. It tests no service.",
  route: "GET /health",
  input: z.strictObject({}),
  output: z.object({
    status: z.literal("ok"),
    version: z.string(),
    user_id: z.string(),
    user_name: z.string(),
    organization: z.string(),
  }),
  scope: null,
  action: null,
  annotations: reads,
  async run({ caller: { member, organization }, rows }) {
    const { name } = await rows.organization.findUniqueOrThrow({ where: { id: organization.id } });
    return { status: "ok" as const, version, user_id: member.id, user_name: member.name, organization: name };
  },
});

export const getSetupProgress = defineOperation({
  name: "get_setup_progress",
  description: "How far the organization is on the way to its first governed call.",
  route: "GET /setup-progress",
  input: z.strictObject({}),
  output: z.object({
    service_count: z.int().describe("Those that were added, and built-in ones with a connection."),
    tool_count: z.int(),
    agent_count: z.int(),
    key_count: z.int().describe("Keys that are not revoked."),
    has_call: z.boolean().describe("Whether a service's tool has run successfully."),
  }),
  scope: "admin",
  action: "services:Manage",
  annotations: reads,
  async run(context) {
    const { rows } = context;
    const inUse = { isReady: true, OR: [{ builtinDigest: null }, { connections: { some: {} } }] };
    const [catalog, services, agent_count, key_count, call] = await Promise.all([
      catalogOf(context),
      rows.service.findMany({ where: inUse, select: { name: true } }),
      rows.member.count({ where: { kind: "agent", status: { not: "removed" } } }),
      rows.apiKey.count({ where: { revokedAt: null, clientId: null } }),
      rows.callRecord.findFirst({
        where: { status: "success", service: { not: gatewayService } },
        orderBy: { startedAt: "asc" },
        select: { id: true },
      }),
    ]);
    const tools = services.flatMap(({ name }) => catalog.services.get(name)?.tools ?? []);
    const tool_count = tools.filter(({ isMissing }) => !isMissing).length;
    return { service_count: services.length, tool_count, agent_count, key_count, has_call: call !== null };
  },
});

/** An older call says little about a client that is being set up now. */
const recentCallMs = 15 * 60_000;

export const getLatestCall = defineOperation({
  name: "get_latest_call",
  description: "Your latest call from a client, which shows that it is connected.",
  input: z.strictObject({}),
  output: z.object({
    call: z
      .object({
        started_at: z.string(),
        is_recent: z.boolean(),
        client: z.string().nullable().describe("As the client names itself."),
        key_name: z.string().nullable().describe("Of the key or connected app."),
      })
      .nullable(),
  }),
  scope: null,
  action: null,
  annotations: reads,
  async run({ caller, rows }) {
    const call = await rows.callRecord.findFirst({
      where: { memberId: caller.member.id, keyId: { not: null } },
      orderBy: { startedAt: "desc" },
      select: { startedAt: true, client: true, keyId: true },
    });
    if (!call?.keyId) return { call: null };
    const key = await rows.apiKey.findFirst({ where: { id: call.keyId }, select: { name: true } });
    return {
      call: {
        started_at: call.startedAt.toISOString(),
        is_recent: Date.now() - call.startedAt.getTime() < recentCallMs,
        client: call.client,
        key_name: key?.name ?? null,
      },
    };
  },
});
