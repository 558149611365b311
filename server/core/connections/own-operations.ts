import { z } from "zod";
import { findRefusal } from "../access/actions";
import { isAiService } from "../ai/ai-service";
import { hasNoAddress } from "../builtins/builtin-source";
import type { CatalogService } from "../catalog/catalog";
import { catalogOf, isOfferedTo, isVisible } from "../catalog/lookup";
import type { ServiceSource } from "../catalog/service-source";
import { addressIn, isConnector } from "../connectors/connector-source";
import { brandingOf, matchesQuery } from "../directory/branding";
import {
  idField,
  labelField,
  lineField,
  pageFields,
  pageOf,
  pageSummary,
  serviceNameField,
  summarizePage,
} from "../operations/fields";
import { defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { connectionsOf, expectsConnection } from "./connection-access";
import {
  connectionChange,
  describeConnection,
  recordedConnection,
  relinkIfServiceAuth,
  topicsOfCredential,
} from "./connection-rows";
import { topicOf, viewOf, type SavedConnection } from "./connection-view";
import { formsOf } from "./credential-forms";
import { endConnections, revocations, revoke } from "./end-connections";
import { settingsOf, signInStateOf, takesSignIn, tokenPlacesOf } from "./oauth-app";
import { readsConnections, requireConnection, requireMayChange, requireReachableService, servicesOf } from "./reach";
import { readinessOf } from "./readiness";
import { factsOf } from "./save-connection";
import { connectableService, connectionRow } from "./shapes";

// What any member can do with the connections that they hold.

const lists = { scope: "integrations:read", action: null, annotations: reads } as const;
const edits = { scope: "tasks:create", action: null } as const;

/** Describes connections with their last check and scopes as they are now, which the cache doesn't follow. */
async function describerOf(context: OperationContext, shown: readonly SavedConnection[]) {
  const rows = await context.rows.connection.findMany({ where: { id: { in: shown.map(({ id }) => id) } } });
  const fresh = new Map(rows.map((row) => [row.id, row]));
  return (service: CatalogService, saved: SavedConnection) =>
    describeConnection(context, service, { ...saved, ...fresh.get(saved.id) });
}

export const listConnections = defineOperation({
  name: "list_connections",
  group: "core",
  description:
    "List the accounts that you can call services as, with the connection_id for execute_tool. To test them, use check_connection.",
  route: "GET /connections",
  input: z.strictObject({ service: serviceNameField.default(""), ...pageFields(100, 500) }),
  output: z.object({ connections: z.array(connectionRow), ...pageSummary }),
  ...lists,
  async run(context, input) {
    const view = await viewOf(context);
    const held = (await servicesOf(context, view, input.service)).flatMap((service) =>
      connectionsOf(view, context.caller, service).map((saved) => ({ service, saved })),
    );
    const page = pageOf(held, input);
    const describe = await describerOf(
      context,
      page.map(({ saved }) => saved),
    );
    return {
      connections: page.map(({ service, saved }) => describe(service, saved)),
      ...summarizePage(held.length, input),
    };
  },
});

export const listConnectableServices = defineOperation({
  name: "list_connectable_services",
  description: "List your services with how each can be connected, and your accounts there. Connected ones come first.",
  route: "GET /connections/services",
  input: z.strictObject({
    query: lineField(200).toLowerCase().default("").describe("Part of a name or a summary."),
    service: serviceNameField.default("").describe("With connections:Read, also one that you may not use."),
    ...pageFields(100, 500),
  }),
  output: z.object({ services: z.array(connectableService), ...pageSummary }),
  ...lists,
  async run(context, input) {
    const [{ caller }, view] = [context, await viewOf(context)];
    const isManaged = input.service && !findRefusal(caller, readsConnections);
    const services = isManaged
      ? [requireReachableService(await catalogOf(context), caller, input.service)]
      : await servicesOf(context, view, input.service);
    const found = services
      // It has the organization's model, and no account to connect.
      .filter((service) => input.service || !isAiService(service))
      .map((service) => {
        const [held, isNeeded] = [
          connectionsOf(view, caller, service),
          expectsConnection(view, service) || service.awaitsAuthorization,
        ];
        return { service, held, isNeeded, branding: brandingOf(service), rank: held.length > 0 ? 0 : isNeeded ? 1 : 2 };
      })
      .filter(({ service }) => matchesQuery(service, input.query))
      .sort((a, b) => a.rank - b.rank);
    const page = pageOf(found, input);
    const describe = await describerOf(
      context,
      page.flatMap(({ held }) => held),
    );
    const shown = page.map(({ service, held, isNeeded, branding }) => {
      const [{ source }, app] = [service.link, view.apps.get(service.id)];
      return {
        ...{ name: service.name, display_name: service.displayName, kind: service.kind, ...branding },
        host: hostOf(source),
        token_hosts: [...new Set(tokenPlacesOf(settingsOf(source, app)).map((url) => new URL(url).host))],
        may_use: isVisible(caller, service),
        tool_count: service.tools.filter((tool) => isOfferedTo(caller, tool)).length,
        readiness: readinessOf(context, view, service).readiness,
        needs_credential: isNeeded,
        awaiting_authorization: service.awaitsAuthorization,
        rule: service.connectionRule,
        sign_in: signInStateOf(source, app),
        takes_sign_in: takesSignIn(source),
        credential_forms: formsOf(service),
        connections: held.map((saved) => describe(service, saved)),
      };
    });
    return { services: shown, ...summarizePage(found.length, input) };
  },
});

function hostOf(source: ServiceSource): string | undefined {
  if (isConnector(source)) return addressIn(source)?.hosts[0]?.host;
  return source.kind === "stdio" || hasNoAddress(source) ? undefined : new URL(source.url).host;
}

const findConnection = async (context: OperationContext, id: string) =>
  (await requireConnection(await factsOf(context), id)).saved;

export const renameConnection = defineOperation({
  name: "rename_connection",
  description: "Rename one of your own connections, or with connections:Manage a shared one or an agent's.",
  route: "PATCH /connections/{connection_id}",
  input: z.strictObject({ connection_id: idField, name: labelField }),
  output: connectionRow,
  ...edits,
  annotations: overwrites,
  run: async (context, { connection_id: id, name }) =>
    context.change([topicOf(await findConnection(context, id))], async (guarded) => {
      const { saved, service } = await requireConnection(guarded, id);
      await requireMayChange(guarded, saved.memberId);
      const row = await guarded.rows.connection.update({ where: { id }, data: { name } });
      const [before, after] = [saved, row].map((one) => recordedConnection(service.name, one));
      guarded.record({ ...connectionChange(row), before, after });
      return describeConnection(context, service, { ...saved, name });
    }),
});

const revocationNotes: Record<(typeof revocations)[number], string> = {
  revoked: "Its token is revoked at the provider.",
  failed: "The provider didn't confirm that its token is revoked, so end the app's access there.",
  unsupported: "Toolgate can't revoke its credential, so it works at the provider until you revoke it there.",
  still_in_use: "Its token is not revoked, since that could end another connection to the same account.",
};

export const removeConnection = defineOperation({
  name: "remove_connection",
  description:
    "Remove one of your own connections, or with connections:Manage any. Its token is revoked where the provider allows it.",
  route: "DELETE /connections/{connection_id}",
  input: z.strictObject({ connection_id: idField }),
  output: z.object({ connection_id: z.string(), revocation: z.enum(revocations), message: z.string() }),
  ...edits,
  annotations: { ...overwrites, openWorldHint: true },
  async run(context, { connection_id: id }) {
    const { core } = context;
    const [ended] = await context.change(topicsOfCredential(await findConnection(context, id)), async (guarded) => {
      const { saved, service } = await requireConnection(guarded, id);
      await requireMayChange(guarded, saved.memberId, { forPeople: true });
      await relinkIfServiceAuth(guarded, saved);
      return endConnections(guarded, core, service, { id });
    });
    const revocation = ended ? await revoke(core, ended) : "unsupported";
    return { connection_id: id, revocation, message: `The connection is removed. ${revocationNotes[revocation]}` };
  },
});
