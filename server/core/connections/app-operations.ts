import { z } from "zod";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { clientAuthField, endpointField, headerValue, secretValue } from "@/server/providers/credential";
import { requireAction } from "../access/actions";
import type { Catalog, CatalogService } from "../catalog/catalog";
import { catalogOf } from "../catalog/lookup";
import type { ServiceSource } from "../catalog/service-source";
import type { Caller } from "../identity/caller";
import { requireMayStoreReferences } from "../networks/may-store";
import { partsOfClient } from "../networks/resolver";
import { serviceNameField } from "../operations/fields";
import { defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { endConnections, findEnding, revokeInBackground } from "./end-connections";
import {
  callbackPath,
  clientOf,
  endpointNames,
  profileOf,
  readApp,
  settingsOf,
  takesSignIn,
  writeApp,
  type OauthApp,
} from "./oauth-app";
import { managesConnections, readsConnections, requireReachableService } from "./reach";
import { oauthAppDetails } from "./shapes";
import { scopesField } from "./start-sign-in";

const namedService = z.strictObject({ service: serviceNameField.min(1) });
const clearedCount = z.int().describe("Connections that were made by signing in, and have ended.");

const usualSteps = [
  "At the provider, create an OAuth app or client that uses the authorization code flow.",
  "Give it the redirect address shown here.",
  "Copy its client ID and secret here, with the provider's authorization and token addresses if they are not filled in.",
];

function requireSignInService(catalog: Catalog, caller: Caller, name: string): CatalogService {
  const service = requireReachableService(catalog, caller, name);
  if (!takesSignIn(service.link.source)) throw new ToolgateError("CONFLICT", `\`${name}\` has no OAuth sign-in.`);
  return service;
}

/** Members who sign in at the provider that a service itself names trust that their tokens go nowhere else. */
const hasOwnEndpoints = (source: ServiceSource, app: OauthApp | undefined) =>
  source.kind === "builtin" || app?.discovered !== undefined;

/** With no secret: for admins and the history. */
function describeApp({ name, link: { source } }: CatalogService, app: OauthApp | undefined) {
  const settings = settingsOf(source, app);
  return {
    service: name,
    is_set: app?.clientId !== undefined,
    is_registered: app?.registration !== undefined,
    client_id: app?.clientId ?? null,
    has_secret: app?.clientSecret !== undefined,
    scopes: settings.scopes,
    authorize_url: settings.authorizeUrl ?? null,
    token_url: settings.tokenUrl ?? null,
    revoke_url: settings.revokeUrl ?? null,
    userinfo_url: settings.userinfoUrl ?? null,
    client_auth: settings.clientAuth,
    allow_private_network: app?.allowPrivateNetwork ?? false,
  };
}

async function readDetails({ core, caller }: OperationContext, rows: ScopedTransaction, service: CatalogService) {
  const { source } = service.link;
  const app = await readApp(rows, core.keyring, service.id);
  return {
    ...describeApp(service, app),
    redirect_url: core.publicUrl + callbackPath,
    default_scopes: settingsOf(source, app).defaultScopes,
    can_edit_endpoints: !hasOwnEndpoints(source, app) || caller.member.isOperator,
    setup: profileOf(source)?.setup ?? { steps: usualSteps },
    connection_count: (await findEnding(rows, core, service, "signed_in")).length,
  };
}

export const getOauthApp = defineOperation({
  name: "get_oauth_app",
  description:
    "Read a service's OAuth app, with the redirect address, the scopes and the steps to create one. Its secret is never shown.",
  route: "GET /services/{service}/oauth-app",
  input: namedService,
  output: oauthAppDetails,
  ...readsConnections,
  annotations: reads,
  run: async (context, input) =>
    readDetails(context, context.rows, requireSignInService(await catalogOf(context), context.caller, input.service)),
});

const appEdits = namedService.extend({
  client_id: headerValue,
  client_secret: secretValue.nullable().optional().describe("Or a secret reference. Null for a public client."),
  scopes: scopesField.optional(),
  authorize_url: endpointField.optional(),
  token_url: endpointField
    .optional()
    .describe("Another one ends the connections, the secret and the mark that were for the old one."),
  revoke_url: endpointField.nullable().optional(),
  userinfo_url: endpointField.nullable().optional().describe("Names the account that signed in."),
  client_auth: clientAuthField.optional(),
  allow_private_network: z.boolean().optional().describe("Operator only. For the token endpoint's origin."),
});

function editApp(
  author: Caller,
  { link: { source, home } }: CatalogService,
  known: OauthApp | undefined,
  edits: z.output<typeof appEdits>,
) {
  const before = settingsOf(source, known);
  const given = {
    authorizeUrl: edits.authorize_url,
    tokenUrl: edits.token_url,
    revokeUrl: edits.revoke_url,
    userinfoUrl: edits.userinfo_url,
  };
  // A form sends back what it was shown, which changes nothing.
  const changed = endpointNames.filter(
    (name) => given[name] !== undefined && (given[name] ?? undefined) !== before[name],
  );
  const isMoved = changed.includes("tokenUrl");
  const kept = isMoved ? undefined : known;
  if (
    (hasOwnEndpoints(source, known) && changed.length > 0) ||
    (edits.allow_private_network && !kept?.allowPrivateNetwork)
  )
    requireAction(author, "operator");

  const isSameClient = kept?.clientId === edits.client_id;
  const isUsualScopes = edits.scopes?.join(" ") === before.defaultScopes.join(" ");
  const app: OauthApp = {
    ...(kept ?? { discovered: known?.discovered, scopes: known?.scopes, authorizeUrl: known?.authorizeUrl }),
    ...Object.fromEntries(changed.map((name) => [name, given[name] ?? undefined])),
    ...(edits.scopes && { scopes: isUsualScopes ? undefined : edits.scopes }),
    clientId: edits.client_id,
    clientSecret:
      edits.client_secret === undefined && isSameClient ? kept.clientSecret : (edits.client_secret ?? undefined),
    clientAuth: edits.client_auth ?? (isSameClient ? kept.clientAuth : undefined),
    registration: isSameClient ? kept.registration : undefined,
    allowPrivateNetwork: edits.allow_private_network ?? kept?.allowPrivateNetwork ?? false,
  };
  if (edits.client_secret === undefined && !isSameClient && (known?.clientSecret ?? source.kind === "builtin"))
    throw invalidArgument(
      "client_secret",
      "is required for this client and token endpoint. Give null for a public client",
    );

  const after = settingsOf(source, app);
  for (const name of endpointNames) {
    const [url, field] = [after[name], name.replace("Url", "_url")];
    if (!url && ["authorizeUrl", "tokenUrl"].includes(name))
      throw invalidArgument(field, "is required: the service doesn't say it");
    if (url?.startsWith("http:") && !app.allowPrivateNetwork)
      throw invalidArgument(field, "must use https, unless the operator sets allow_private_network");
  }
  // On any edit, since its endpoints say where the secret goes.
  const client = clientOf(source, app);
  if (client) {
    requireMayStoreReferences(author, partsOfClient(client));
    home?.resolver.check(partsOfClient(client));
  }
  return { app, isMoved };
}

export const setOauthApp = defineOperation({
  name: "set_oauth_app",
  description:
    "Set the OAuth app with which people sign in at a service. What you leave out stays. Connections keep the client that they were made with.",
  route: "PUT /services/{service}/oauth-app",
  input: appEdits,
  output: oauthAppDetails.extend({ cleared_count: clearedCount }),
  ...managesConnections,
  annotations: overwrites,
  async run(context, input) {
    const { core } = context;
    const { service, ended } = await context.change(["connections"], async (guarded) => {
      const { rows, record, catalog, author } = guarded;
      const service = requireSignInService(catalog, author, input.service);
      const known = await readApp(rows, core.keyring, service.id);
      const { app, isMoved } = editApp(author, service, known, input);
      const ended = isMoved ? await endConnections(guarded, core, service, "signed_in") : [];
      await writeApp(rows, core.keyring, { organizationId: author.organization.id, serviceId: service.id }, app);
      const after = { ...describeApp(service, app), credential: input.client_secret ? "replaced" : undefined };
      record({ type: "oauth_app", targetId: service.id, before: known && describeApp(service, known), after });
      return { service, ended };
    });
    revokeInBackground(core, ended);
    return { ...(await readDetails(context, context.rows, service)), cleared_count: ended.length };
  },
});

export const deleteOauthApp = defineOperation({
  name: "delete_oauth_app",
  description: "Delete a service's OAuth app, and end the connections that were made by signing in.",
  route: "DELETE /services/{service}/oauth-app",
  input: namedService,
  output: z.object({ service: z.string(), cleared_count: clearedCount }),
  ...managesConnections,
  annotations: { ...overwrites, openWorldHint: true },
  async run(context, input) {
    const { core } = context;
    const ended = await context.change(["connections"], async (guarded) => {
      const { rows, record, catalog, author } = guarded;
      const service = requireSignInService(catalog, author, input.service);
      const known = await readApp(rows, core.keyring, service.id);
      const ended = await endConnections(guarded, core, service, "signed_in");
      // What the server said of itself is no part of the app, and lets the next sign-in register anew.
      const isOwnMark = known?.allowPrivateNetwork === true && known.tokenUrl === undefined;
      const rest = known?.discovered && { discovered: known.discovered, allowPrivateNetwork: isOwnMark };
      await writeApp(rows, core.keyring, { organizationId: author.organization.id, serviceId: service.id }, rest);
      if (known?.clientId) record({ type: "oauth_app", targetId: service.id, before: describeApp(service, known) });
      return ended;
    });
    revokeInBackground(core, ended);
    return { service: input.service, cleared_count: ended.length };
  },
});
