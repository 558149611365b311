import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { credentialSchema } from "@/server/providers/credential";
import { escalation, isBoundOn } from "../access/escalation-guard";
import { displayUrl, sealCredential } from "../connections/sealed-access";
import { defaultAccessField, labelField, serviceNameField } from "../operations/fields";
import { defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { serviceKinds, type CatalogService } from "./catalog";
import { catalogOf, requireService } from "./lookup";

const managesServices = { scope: "admin", action: "services:Manage" } as const;
const named = z.strictObject({ service: serviceNameField.min(1) });

const serviceDetails = z.object({
  name: z.string(),
  display_name: z.string(),
  kind: z.enum(serviceKinds),
  url: z.string().describe("Without what may be secret: its query's values, and random parts of its path."),
  enabled: z.boolean(),
  default_access: defaultAccessField,
  allow_private_network: z.boolean(),
  auth_type: z.string().nullable(),
  connection_id: z.string().nullable(),
  tool_count: z.int(),
  warnings: z.array(z.string()),
  created_at: z.string(),
});

function describeService(service: CatalogService): z.output<typeof serviceDetails> {
  return {
    name: service.name,
    display_name: service.displayName,
    kind: service.kind,
    url: displayUrl(service.url),
    enabled: service.enabled,
    default_access: service.defaultAccess,
    allow_private_network: service.allowPrivateNetwork,
    auth_type: service.connection?.type ?? null,
    connection_id: service.connection?.id ?? null,
    tool_count: service.tools.length,
    warnings: service.warnings,
    created_at: service.createdAt.toISOString(),
  };
}

async function findService(context: OperationContext, name: string): Promise<CatalogService> {
  return requireService(await catalogOf(context), context.caller, name);
}

export const getService = defineOperation({
  name: "get_service",
  description: "Read a service's settings. Its credential is never shown.",
  route: "GET /services/{service}",
  input: named,
  output: serviceDetails,
  scope: "admin",
  action: "services:Read",
  annotations: reads,
  run: async (context, input) => describeService(await findService(context, input.service)),
});

export const updateService = defineOperation({
  name: "update_service",
  description: "Change who may use a service, turn it off or on, or replace its credential. What you leave out stays.",
  route: "PATCH /services/{service}",
  input: named.extend({
    display_name: labelField.optional(),
    default_access: defaultAccessField.optional(),
    enabled: z
      .boolean()
      .optional()
      .describe("A disabled service is denied to everyone, owners too. Only an owner can enable it again."),
    auth: credentialSchema.nullable().optional().describe("Null removes the credential."),
  }),
  output: serviceDetails,
  ...managesServices,
  annotations: overwrites,
  async run(context, { service: name, auth, ...settings }) {
    const { id, url, connection } = await findService(context, name);
    const mayOpenUp = settings.enabled === true || settings.default_access === "everyone";
    await context.changeRights(
      { subjectIds: mayOpenUp ? [context.caller.organization.id] : [], only: [id] },
      async ({ rows, record }) => {
        const before = await rows.service.findUnique({ where: { id } });
        if (!before) throw new ToolgateError("NOT_FOUND", `The service \`${name}\` was just deleted.`);
        const { display_name: displayName, default_access: defaultAccess, enabled } = settings;
        await rows.service.update({
          where: { id },
          data: { displayName, defaultAccess, enabled, revision: { increment: 1 } },
        });
        if (auth !== undefined) await rows.connection.deleteMany({ where: { serviceId: id } });
        if (auth) {
          const sealed = sealCredential(context.core.keyring, auth, url, connection?.id);
          await rows.connection.create({ data: { organizationId: before.organizationId, serviceId: id, ...sealed } });
        }
        const old = {
          name,
          display_name: before.displayName,
          default_access: before.defaultAccess,
          enabled: before.enabled,
        };
        const credential = auth === undefined ? undefined : auth ? "replaced" : "removed";
        record({ type: "service", targetId: id, before: old, after: { ...old, ...settings, credential } });
      },
      ["catalog"],
    );
    return describeService(await findService(context, name));
  },
});

export const deleteService = defineOperation({
  name: "delete_service",
  description: "Delete a service with its tools, credential and access rules. Its calls stay in the log.",
  route: "DELETE /services/{service}",
  input: named,
  output: z.object({ name: z.string(), deleted_tool_count: z.int() }),
  ...managesServices,
  annotations: overwrites,
  async run(context, input) {
    const service = await findService(context, input.service);
    await context.change(["catalog", "access"], async ({ rows, record, author }) => {
      // Its rules go with it, and it could then be added again.
      if (author.member.role !== "owner" && isBoundOn(author, service)) {
        throw escalation(`Deleting \`${service.name}\` would delete a rule that limits you.`);
      }
      const { count } = await rows.service.deleteMany({ where: { id: service.id } });
      if (count > 0) record({ type: "service", targetId: service.id, before: describeService(service) });
    });
    return { name: service.name, deleted_tool_count: service.tools.length };
  },
});
