import { z } from "zod";
import type { Keyring } from "@/server/platform/crypto/keyring";
import type { Service } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { credentialSchema, type GivenCredential, type HeldCredential } from "@/server/providers/credential";
import type { Guarded } from "../access/escalation-guard";
import { requireOwnAddress } from "../builtins/builtin-source";
import { syncIfAwaiting } from "../connections/after-connect";
import { ignoredByRule } from "../connections/auth-errors";
import { replaceServiceAuth } from "../connections/connection-rows";
import { toHeldFor } from "../connections/credential-forms";
import { endConnections, revokeInBackground } from "../connections/end-connections";
import { requireReachableService } from "../connections/reach";
import { openSource } from "../connections/sealed-access";
import { connectionRules } from "../connections/shapes";
import { changeDataPolicy, checkEdits } from "../connectors/change-data-policy";
import { isConnector } from "../connectors/connector-source";
import { adminLinkOf } from "../connectors/reach-system";
import { changedMeanwhile } from "../definitions/pending-changes";
import type { Caller } from "../identity/caller";
import { partsOf, storedAs, storedAsField } from "../networks/resolver";
import { defaultAccessField, labelField, serviceNameField } from "../operations/fields";
import { defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { changePolicy } from "../plain-apis/change-policy";
import type { Catalog, CatalogService } from "./catalog";
import { catalogOf, requireService } from "./lookup";
import { hideService, purgeService } from "./remove-service";
import { serviceDescriptionField } from "./service-description";
import { requireUnbound } from "./service-guards";
import {
  addressOf,
  canRefresh,
  describeSource,
  nextRefreshAt,
  originOf,
  serviceKinds,
  sourceDetails,
} from "./service-source";
import {
  acceptChangesField,
  accessPolicyField,
  refreshMinutesField,
  requirePolicyFits,
  type PolicyEdits,
} from "./source-fields";

export const managesServices = { scope: "admin", action: "services:Manage" } as const;
export const readsServices = { scope: "admin", action: "services:Read", annotations: reads } as const;
export const namedService = z.strictObject({ service: serviceNameField.min(1) });

const serviceDetails = z.object({
  name: z.string(),
  display_name: z.string(),
  description: z
    .string()
    .nullable()
    .describe("Without one, a built-in or directory service is listed with its usual one."),
  kind: z.enum(serviceKinds),
  url: z
    .string()
    .describe("Without what may be secret: its query's values, and random parts of its path. Empty for `ai`."),
  ...sourceDetails.shape,
  enabled: z.boolean(),
  default_access: defaultAccessField,
  allow_private_network: z.boolean(),
  auth_type: z.string().nullable(),
  stored_as: storedAsField,
  connection_id: z.string().nullable().describe("Of the shared connection that `auth` stands for."),
  connection_rule: z.enum(connectionRules),
  connection_count: z.int().describe("Shared and personal."),
  awaiting_authorization: z.boolean().describe("It lists its tools once someone connects it."),
  accept_changes: z.boolean(),
  refresh_minutes: z.int().nullable(),
  can_refresh: z.boolean(),
  health: z
    .object({ checked_at: z.string(), error: z.string().nullable(), next_check_at: z.string().nullable() })
    .describe("Of the last attempt to read its tools."),
  pending_change_count: z.int(),
  tool_count: z.int(),
  warnings: z.array(z.string()),
  created_at: z.string(),
});

const recordedSettings = (row: Service) => ({
  name: row.name,
  display_name: row.displayName,
  description: row.description,
  enabled: row.enabled,
  default_access: row.defaultAccess as CatalogService["defaultAccess"],
  accept_changes: row.acceptsChanges,
  refresh_minutes: row.refreshMinutes,
});

export const justDeleted = (name: string) =>
  new ToolgateError("NOT_FOUND", `The service \`${name}\` was just deleted.`);

async function findService(context: OperationContext, name: string): Promise<CatalogService> {
  return requireService(await catalogOf(context), context.caller, name);
}

async function readDetails(context: OperationContext, name: string): Promise<z.output<typeof serviceDetails>> {
  const { id, kind, link, connection, connectionRule, tools, warnings } = await findService(context, name);
  const row = await context.rows.service.findUnique({ where: { id } });
  if (!row) throw justDeleted(name);
  return {
    ...recordedSettings(row),
    kind,
    url: addressOf(link.source),
    ...describeSource(link.source),
    allow_private_network: link.allowPrivateNetwork,
    auth_type: connection?.type ?? null,
    stored_as: storedAs(partsOf(link)),
    connection_id: connection?.id ?? null,
    connection_rule: connectionRule,
    connection_count: await context.rows.connection.count({ where: { serviceId: id } }),
    awaiting_authorization: row.awaitsAuthorization,
    can_refresh: canRefresh(link.source),
    health: {
      checked_at: row.checkedAt.toISOString(),
      error: row.checkError,
      next_check_at: (row.enabled && row.refreshDueAt?.toISOString()) || null,
    },
    pending_change_count: await context.rows.toolChange.count({ where: { serviceId: id, dismissed: false } }),
    tool_count: tools.filter(({ isOffered }) => isOffered).length,
    warnings,
    created_at: row.createdAt.toISOString(),
  };
}

export const getService = defineOperation({
  name: "get_service",
  description: "Read a service's settings and health. Its credential is never shown.",
  route: "GET /services/{service}",
  input: namedService,
  output: serviceDetails,
  ...readsServices,
  run: (context, input) => readDetails(context, input.service),
});

/** A credential for a service that stays where it is, as it is kept. */
export function checkServiceAuth(caller: Caller, catalog: Catalog, service: CatalogService, auth: GivenCredential) {
  requireReachableService(catalog, caller, service.name);
  requireOwnAddress(service.link.source);
  const held = toHeldFor(service, auth, caller);
  if (service.connectionRule === "personal") throw ignoredByRule(service);
  return held;
}

export interface ServiceEdit extends Partial<Omit<ReturnType<typeof recordedSettings>, "name">> {
  /** Null removes it. */
  credential?: HeldCredential | null;
  access_policy?: PolicyEdits;
}

export async function editService(guarded: Guarded, keyring: Keyring, service: CatalogService, edit: ServiceEdit) {
  const { rows, record } = guarded;
  const { id, link } = service;
  const { credential, access_policy, refresh_minutes } = edit;
  const before = await rows.service.findUnique({ where: { id, isReady: true } });
  if (!before) throw justDeleted(service.name);
  const source = openSource(keyring, before);
  // A credential is sealed to its origin, and was not meant for one that the service has just moved to.
  if (credential && originOf(source) !== originOf(link.source)) throw changedMeanwhile();
  const isRescheduled = refresh_minutes !== undefined && canRefresh(source);
  const after = await rows.service.update({
    where: { id },
    data: {
      enabled: edit.enabled,
      displayName: edit.display_name,
      description: edit.description === "" ? null : edit.description,
      defaultAccess: edit.default_access,
      acceptsChanges: edit.accept_changes,
      refreshMinutes: refresh_minutes,
      refreshDueAt: isRescheduled ? nextRefreshAt(refresh_minutes) : undefined,
      revision: { increment: 1 },
      linkRevision: { increment: 1 },
    },
  });
  if (credential !== undefined) await replaceServiceAuth(guarded, keyring, { id, source }, credential ?? undefined);
  const fate = credential === undefined ? undefined : credential ? "replaced" : "removed";
  const policy =
    access_policy &&
    (await (isConnector(source)
      ? changeDataPolicy(guarded, keyring, service, source, access_policy)
      : changePolicy(guarded, keyring, service, access_policy)));
  record({
    type: "service",
    targetId: id,
    before: { ...recordedSettings(before), access_policy: policy?.before },
    after: { ...recordedSettings(after), access_policy: policy?.after, credential: fate },
  });
}

export const updateService = defineOperation({
  name: "update_service",
  description:
    "Change who may use a service, turn it off or on, replace its credential or access policy, or set how it is refreshed. " +
    "What you leave out stays. For its address, use reimport_service.",
  route: "PATCH /services/{service}",
  input: namedService.extend({
    display_name: labelField.optional(),
    description: serviceDescriptionField
      .nullable()
      .optional()
      .describe("What it is for. Agents read it. Null removes it."),
    default_access: defaultAccessField.optional(),
    enabled: z
      .boolean()
      .optional()
      .describe("A disabled service is denied to everyone, owners too. Only an owner can enable it again."),
    auth: credentialSchema.nullable().optional().describe("Null removes the credential."),
    access_policy: accessPolicyField.optional(),
    accept_changes: acceptChangesField.optional(),
    refresh_minutes: refreshMinutesField.optional(),
  }),
  output: serviceDetails,
  ...managesServices,
  annotations: overwrites,
  async run(context, { service: name, auth, ...settings }) {
    const service = await findService(context, name);
    const credential = auth && checkServiceAuth(context.caller, await catalogOf(context), service, auth);
    if (credential) await service.link.home?.askAgentToCheck(service.link.source, credential);
    if (auth === null) requireReachableService(await catalogOf(context), context.caller, name);
    const { source } = service.link;
    requirePolicyFits(source.kind, settings.access_policy);
    if (settings.access_policy && isConnector(source))
      settings.access_policy = await checkEdits(
        await adminLinkOf(context, service),
        source.policy,
        settings.access_policy,
      );
    const mayOpenUp = settings.enabled === true || settings.default_access === "everyone";
    await context.changeRights(
      { subjectIds: mayOpenUp ? [context.caller.organization.id] : [], only: [service.id] },
      (guarded) => editService(guarded, context.core.keyring, service, { ...settings, credential }),
      ["catalog", "connections"],
    );
    // A failure shows in the service's health.
    if (auth) await syncIfAwaiting(context, service);
    return readDetails(context, name);
  },
});

/** Answers the write that takes a service away. Once that has committed, revoke what it answers and purge the service. */
export async function prepareRemoval(context: OperationContext, service: CatalogService) {
  const before = await readDetails(context, service.name);
  return async (guarded: Guarded) => {
    // Its rules go with it, and it could then be added again.
    requireUnbound(guarded, service, "Deleting it");
    const ended = await endConnections(guarded, context.core, service, "all");
    if (await hideService(guarded.rows, service.id)) guarded.record({ type: "service", targetId: service.id, before });
    return ended;
  };
}

export const deleteService = defineOperation({
  name: "delete_service",
  description: "Delete a service with its tools, connections and access rules. Its calls stay in the log.",
  route: "DELETE /services/{service}",
  input: namedService,
  output: z.object({ name: z.string(), deleted_tool_count: z.int() }),
  ...managesServices,
  annotations: overwrites,
  async run(context, input) {
    const service = await findService(context, input.service);
    if (service.kind === "builtin")
      throw new ToolgateError(
        "CONFLICT",
        `\`${service.name}\` is built in, so it can't be deleted. Disable it instead.`,
      );
    const remove = await prepareRemoval(context, service);
    revokeInBackground(context.core, await context.change(["catalog", "access", "connections"], remove));
    await purgeService(context.core.tenants, context.caller.organization.id, service.id);
    return { name: service.name, deleted_tool_count: service.tools.length };
  },
});
