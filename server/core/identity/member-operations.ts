import { z } from "zod";
import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import { newId } from "@/server/platform/ids";
import { saveAccessRule } from "../access/access-rules";
import { requireAction } from "../access/actions";
import { catalogOf, requireService } from "../catalog/lookup";
import { idField, labelField, pageFields, pageSummary, serviceNameField, summarizePage } from "../operations/fields";
import { adds, defineOperation, reads } from "../operations/operation";
import type { Change } from "../tenancy/change-record";
import { roles, type Role } from "./caller";
import { requireMember } from "./callers";
import { describeKey, keyLimitFields, prepareKey } from "./key-operations";

const user = z.object({
  user_id: z.string(),
  name: z.string(),
  kind: z.enum(["person", "agent"]),
  role: z.enum(roles),
  email: z.string().nullable(),
  sponsor: z
    .object({ user_id: z.string(), name: z.string() })
    .nullable()
    .describe("The person who answers for an agent."),
  created_at: z.string(),
});

const include = { account: { select: { email: true } }, sponsor: true } as const;

function describeUser(row: Prisma.MemberGetPayload<{ include: typeof include }>): z.output<typeof user> {
  return {
    user_id: row.id,
    name: row.name,
    kind: row.account ? "person" : "agent",
    role: row.role as Role,
    email: row.account?.email ?? null,
    sponsor: row.sponsor && { user_id: row.sponsor.id, name: row.sponsor.name },
    created_at: row.createdAt.toISOString(),
  };
}

export const listUsers = defineOperation({
  name: "list_users",
  group: "permissions",
  description: "List the organization's people and agents, with the ids that the permission tools take.",
  route: "GET /users",
  input: z.strictObject(pageFields(50, 200)),
  output: z.object({ users: z.array(user), ...pageSummary }),
  scope: "admin",
  action: "members:Read",
  annotations: reads,
  async run({ rows }, input) {
    const [found, total] = await Promise.all([
      rows.member.findMany({
        include,
        orderBy: [{ createdAt: "asc" }, { id: "asc" }],
        skip: input.offset,
        take: input.limit,
      }),
      rows.member.count(),
    ]);
    return { users: found.map(describeUser), ...summarizePage(total, input) };
  },
});

export const getUser = defineOperation({
  name: "get_user",
  description: "Read one person or agent.",
  route: "GET /users/{user_id}",
  input: z.strictObject({ user_id: idField }),
  output: user,
  scope: "admin",
  action: "members:Read",
  annotations: reads,
  async run({ rows }, { user_id }) {
    await requireMember(rows, user_id);
    return describeUser(await rows.member.findUniqueOrThrow({ where: { id: user_id }, include }));
  },
});

export const createAgent = defineOperation({
  name: "create_agent",
  description: "Create an agent, a member with no sign-in for whom you answer, and its first API key.",
  route: "POST /agents",
  input: keyLimitFields.extend({
    name: labelField,
    services: z.array(serviceNameField).max(1000).default([]).describe("Services to grant it."),
  }),
  output: z.object({ user_id: z.string(), key_id: z.string(), api_key: z.string().describe("Shown only this once.") }),
  scope: "admin",
  action: "agents:Manage",
  annotations: adds,
  async run(context, input) {
    const { caller } = context;
    if (input.services.length > 0) requireAction(caller, "tool-permissions:ManageOthers");
    const catalog = await catalogOf(context);
    const services = [...new Set(input.services)].map((name) => requireService(catalog, caller, name));
    const id = newId();
    const { apiKey, row: key } = await prepareKey(context, id, input.name, input);

    await context.change([], async (rows) => {
      const data = {
        id,
        organizationId: caller.organization.id,
        name: input.name,
        role: "member",
        sponsorId: caller.member.id,
      };
      const created = await rows.member.create({ data, include });
      await rows.apiKey.create({ data: key });
      const changes: Change[] = [
        { targetId: id, after: describeUser(created) },
        { targetId: key.id, after: describeKey(key) },
      ];
      const agent = await requireMember(rows, id);
      for (const service of services) changes.push(await saveAccessRule(rows, caller, agent, { service }, true));
      return changes;
    });
    return { user_id: id, key_id: key.id, api_key: apiKey };
  },
});
