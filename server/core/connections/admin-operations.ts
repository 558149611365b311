import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { providerOf } from "../builtins/builtin-source";
import { escalation, type Guarded } from "../access/escalation-guard";
import { nameSubjects } from "../access/subjects";
import type { CatalogService } from "../catalog/catalog";
import { catalogOf } from "../catalog/lookup";
import { memberNotFound, notRemoved } from "../identity/load-callers";
import { idField, pageFields, pageSummary, serviceNameField, summarizePage } from "../operations/fields";
import { defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { mayUseConnection } from "./connection-access";
import { connectionChange, describeConnection, recordedConnection } from "./connection-rows";
import { toSaved, withGrants, type SavedConnection } from "./connection-view";
import { keyReaches, managesConnections, readsConnections, requireConnection, requireReachableService } from "./reach";
import { factsOf } from "./save-connection";
import { audiences, connectionRules, managedConnectionRow, type Audience, type ConnectionRule } from "./shapes";

const maxSubjects = 400;

async function describeManaged(
  context: OperationContext,
  found: { service: CatalogService; saved: SavedConnection }[],
) {
  const { rows, caller } = context;
  const where = { id: { in: found.flatMap(({ saved }) => saved.memberId ?? []) } };
  const members = await rows.member.findMany({ where, select: { id: true, name: true, kind: true } });
  const subjects = await nameSubjects(
    rows,
    caller,
    found.flatMap(({ saved }) => [...saved.grantedIds]),
  );
  return found.map(({ service, saved }): z.output<typeof managedConnectionRow> => {
    const owner = members.find(({ id }) => id === saved.memberId);
    return {
      ...describeConnection(context, service, saved),
      user_id: saved.memberId,
      user_name: owner?.name ?? null,
      user_kind: (owner?.kind as "person" | "agent" | undefined) ?? null,
      audience: saved.memberId === null ? (saved.audience as Audience) : null,
      shared_with: [...saved.grantedIds].flatMap((id) => subjects.get(id) ?? []),
    };
  });
}

export const listAllConnections = defineOperation({
  name: "list_all_connections",
  description: "See who has connected what, and who may use each shared connection. Newest first.",
  route: "GET /organization/connections",
  input: z.strictObject({
    service: serviceNameField.default(""),
    user_id: idField.optional(),
    ownership: z.enum(["personal", "shared"]).optional(),
    ...pageFields(50, 200),
  }),
  output: z.object({ connections: z.array(managedConnectionRow), ...pageSummary }),
  ...readsConnections,
  annotations: reads,
  async run(context, input) {
    const [{ rows, caller }, catalog] = [context, await catalogOf(context)];
    if (input.user_id && (await rows.member.count({ where: { id: input.user_id } })) === 0)
      throw memberNotFound(input.user_id);
    const reached = input.service
      ? [requireReachableService(catalog, caller, input.service)]
      : [...catalog.services.values()].filter((service) => keyReaches(caller, service));
    const services = new Map(reached.map((service) => [service.id, service]));
    const where = {
      ...(services.size < catalog.services.size && { serviceId: { in: [...services.keys()] } }),
      memberId: input.user_id,
      AND: input.ownership ? { memberId: input.ownership === "shared" ? null : { not: null } } : {},
    };
    const page = await rows.connection.findMany({
      where,
      include: withGrants,
      orderBy: { id: "desc" },
      skip: input.offset,
      take: input.limit,
    });
    const found = page.flatMap((row) => {
      const service = services.get(row.serviceId);
      return service ? [{ service, saved: toSaved(row) }] : [];
    });
    return {
      connections: await describeManaged(context, found),
      ...summarizePage(await rows.connection.count({ where }), input),
    };
  },
});

export async function writeSharing(
  { rows, record, author }: Guarded,
  serviceName: string,
  saved: SavedConnection,
  audience: Audience,
  ids: string[],
) {
  const { id } = saved;
  const isWider =
    audiences.indexOf(audience) < audiences.indexOf(saved.audience as Audience) ||
    ids.some((one) => !saved.grantedIds.has(one));
  if (isWider && author.member.role !== "owner" && !mayUseConnection(author, saved))
    throw escalation("That would share a connection that you may not use yourself.");
  await rows.connection.update({ where: { id }, data: { audience } });
  await rows.connectionGrant.deleteMany({ where: { connectionId: id } });
  await rows.connectionGrant.createMany({
    data: ids.map((subjectId) => ({ organizationId: saved.organizationId, connectionId: id, subjectId })),
  });
  const named = recordedConnection(serviceName, saved);
  const before = { ...named, audience: saved.audience, subject_ids: [...saved.grantedIds] };
  record({ ...connectionChange(saved), before, after: { ...named, audience, subject_ids: ids } });
}

export const shareConnection = defineOperation({
  name: "share_connection",
  description: "Set who may use a shared connection. They must also be allowed the service's tools.",
  route: "PUT /connections/{connection_id}/sharing",
  input: z.strictObject({
    connection_id: idField,
    audience: z.enum(audiences).describe("Beside subject_ids: everyone, owners and admins, or (listed) nobody."),
    subject_ids: z
      .array(idField)
      .max(maxSubjects)
      .default([])
      .describe("Members, agents and groups. Replaces the list."),
  }),
  output: managedConnectionRow,
  ...managesConnections,
  annotations: overwrites,
  async run(context, { connection_id: id, audience, subject_ids }) {
    const ids = [...new Set(subject_ids)];
    const reach = { subjectIds: [context.caller.organization.id], only: [] };
    await context.changeRights(
      reach,
      async (guarded) => {
        const { rows } = guarded;
        const { saved, service } = await requireConnection(guarded, id);
        const query = { where: { id: { in: ids } }, select: { id: true } };
        const known = [
          ...(await rows.member.findMany({ ...query, where: { ...query.where, ...notRemoved } })),
          ...(await rows.group.findMany(query)),
        ];
        const unknown = ids.find((one) => !known.some((subject) => subject.id === one));
        if (unknown) throw new ToolgateError("NOT_FOUND", `No member or group has the id \`${unknown}\`.`);
        if (saved.memberId !== null)
          throw new ToolgateError(
            "CONFLICT",
            "That connection is personal: nobody but its member calls with it. Add a shared one.",
          );
        await writeSharing(guarded, service.name, saved, audience, ids);
      },
      ["connections"],
    );
    const [row] = await describeManaged(context, [await requireConnection(await factsOf(context), id)]);
    return row as z.output<typeof managedConnectionRow>;
  },
});

export function requireFittingRule({ name, kind, link }: CatalogService, rule: ConnectionRule): void {
  if (rule !== "either" && (kind === "stdio" || (kind === "builtin" && !providerOf(link.source)?.auth)))
    throw new ToolgateError("CONFLICT", `\`${name}\` takes no credential, so that rule would stop all of its calls.`);
}

export async function writeConnectionRule(
  { rows, record }: Guarded,
  { id, name }: CatalogService,
  rule: ConnectionRule,
) {
  const { connectionRule } = await rows.service.findUniqueOrThrow({ where: { id } });
  await rows.service.update({ where: { id }, data: { connectionRule: rule, revision: { increment: 1 } } });
  record({
    type: "connection",
    targetId: id,
    before: { service: name, rule: connectionRule },
    after: { service: name, rule },
  });
}

export const setConnectionRule = defineOperation({
  name: "set_connection_rule",
  description:
    "Set whether calls to a service use only shared connections, only members' own, or either. The others stay, unused.",
  route: "PUT /services/{service}/connection-rule",
  input: z.strictObject({ service: serviceNameField.min(1), rule: z.enum(connectionRules) }),
  output: z.object({
    service: z.string(),
    rule: z.enum(connectionRules),
    ignored_count: z.int().describe("Connections that no call can use now."),
  }),
  ...managesConnections,
  annotations: overwrites,
  run: (context, { service: name, rule }) =>
    context.change(["catalog"], async (guarded) => {
      const { rows, catalog, author } = guarded;
      const service = requireReachableService(catalog, author, name);
      const { id } = service;
      requireFittingRule(service, rule);
      await writeConnectionRule(guarded, service, rule);
      const ignored = { serviceId: id, memberId: rule === "personal" ? null : { not: null } };
      return {
        service: name,
        rule,
        ignored_count: rule === "either" ? 0 : await rows.connection.count({ where: ignored }),
      };
    }),
});
