import { z } from "zod";
import type { SsoProvider } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { refusesReference } from "@/server/providers/references/reference";
import { requireUnlimitedKey } from "../access/actions";
import { idField, labelField, lineField } from "../operations/fields";
import { adds, defineOperation, overwrites, reads } from "../operations/operation";
import { definePublicOperation } from "../operations/public-operation";
import { redirectUriOf } from "./authorization";
import { discover, discoveryPath, secretBinding } from "./provider-client";

const provider = z.object({
  provider_id: z.string(),
  name: z.string(),
  issuer: z.string(),
  client_id: z.string(),
  scopes: z.string(),
  groups_claim: z.string(),
  allow_private_network: z.boolean(),
});

function describeProvider(row: SsoProvider): z.output<typeof provider> {
  return {
    provider_id: row.id,
    name: row.name,
    issuer: row.issuer,
    client_id: row.clientId,
    scopes: row.scopes,
    groups_claim: row.groupsClaim,
    allow_private_network: row.allowPrivateNetwork,
  };
}

/** The whole database, or a transaction in one organization. */
interface Providers {
  ssoProvider: { findUnique(query: { where: { id: string } }): Promise<SsoProvider | null> };
}

export async function requireProvider(rows: Providers, id: string): Promise<SsoProvider> {
  const found = await rows.ssoProvider.findUnique({ where: { id } });
  if (found) return found;
  throw new ToolgateError("NOT_FOUND", "There is no such sign-in provider. Reload the page and choose another.");
}

const settings = z.strictObject({
  name: labelField.describe("Shown on the sign-in button."),
  client_id: lineField(500).min(1),
  client_secret: lineField(2000)
    .min(1)
    .refine(...refusesReference)
    .describe("Stored encrypted, and never shown again."),
  scopes: lineField(1000)
    .overwrite((text) => text.replace(/[\s,]+/g, " ").trim())
    .refine((text) => text.split(" ").includes("openid"), "must include `openid`"),
  groups_claim: lineField(256).min(1),
  allow_private_network: z.boolean().describe("Lets the issuer be a private address, and use plain http."),
});

const issuerField = lineField(500)
  .overwrite((text) => (text.endsWith(discoveryPath) ? text.slice(0, -discoveryPath.length) : text))
  .refine(
    (text) => /^https?:\/\/[^?#@]+$/.test(text) && URL.canParse(text),
    "must be an address such as https://login.example.com, with no query",
  );

const byOperator = { scope: "admin", action: "operator" } as const;
const named = z.strictObject({ provider_id: idField });
const purpose = "change how people sign in";

export const listSignInProviders = definePublicOperation({
  name: "list_sign_in_providers",
  input: z.strictObject({}),
  readOnly: true,
  async run({ core }) {
    const found = await core.database.client.ssoProvider.findMany({ orderBy: { id: "asc" } });
    return { providers: found.map(({ id, name }) => ({ provider_id: id, name })) };
  },
});

export const listSsoProviders = defineOperation({
  name: "list_sso_providers",
  description: "List this instance's OpenID Connect providers, and the redirect address to register with each.",
  route: "GET /sso/providers",
  input: z.strictObject({}),
  output: z.object({ providers: z.array(provider), redirect_uri: z.string() }),
  ...byOperator,
  annotations: reads,
  run: async ({ core, rows }) => ({
    providers: (await rows.ssoProvider.findMany({ orderBy: { id: "asc" } })).map(describeProvider),
    redirect_uri: redirectUriOf(core),
  }),
});

export const addSsoProvider = defineOperation({
  name: "add_sso_provider",
  description: "Add an OpenID Connect provider. Its discovery document is checked first.",
  route: "POST /sso/providers",
  input: settings.extend({
    issuer: issuerField,
    scopes: settings.shape.scopes.default("openid email profile"),
    groups_claim: settings.shape.groups_claim.default("groups"),
    allow_private_network: settings.shape.allow_private_network.default(false),
  }),
  output: provider,
  ...byOperator,
  annotations: { ...adds, openWorldHint: true },
  async run(context, { name, scopes, allow_private_network: allowPrivateNetwork, ...input }) {
    requireUnlimitedKey(context.caller, purpose);
    const { issuer } = await discover({ issuer: input.issuer, allowPrivateNetwork });
    const id = newId();
    const sealedClientSecret = context.core.keyring.seal(input.client_secret, secretBinding(id));
    const client = { clientId: input.client_id, sealedClientSecret, scopes, groupsClaim: input.groups_claim };
    return context.change([], async ({ rows, record }) => {
      const holder = await rows.ssoProvider.findUnique({ where: { issuer } });
      if (holder) throw new ToolgateError("CONFLICT", `"${holder.name}" already has that issuer. Edit it instead.`);
      const data = { id, name, issuer, allowPrivateNetwork, ...client };
      const after = describeProvider(await rows.ssoProvider.create({ data }));
      record({ type: "sso", targetId: id, after });
      return after;
    });
  },
});

export const updateSsoProvider = defineOperation({
  name: "update_sso_provider",
  description: "Edit a provider. Its issuer can't change, since identities and the secret belong to it.",
  route: "PATCH /sso/providers/{provider_id}",
  input: named.extend(settings.partial().shape),
  output: provider,
  ...byOperator,
  annotations: { ...overwrites, openWorldHint: true },
  async run(context, { provider_id: id, name, scopes, client_secret: secret, ...input }) {
    requireUnlimitedKey(context.caller, purpose);
    const current = await requireProvider(context.rows, id);
    const allowPrivateNetwork = input.allow_private_network;
    await discover({ ...current, allowPrivateNetwork: allowPrivateNetwork ?? current.allowPrivateNetwork });
    const sealedClientSecret = secret && context.core.keyring.seal(secret, secretBinding(id));
    const client = { clientId: input.client_id, sealedClientSecret, scopes, groupsClaim: input.groups_claim };
    return context.change([], async ({ rows, record }) => {
      const before = describeProvider(await requireProvider(rows, id));
      const data = { name, allowPrivateNetwork, ...client };
      const after = describeProvider(await rows.ssoProvider.update({ where: { id }, data }));
      record({ type: "sso", targetId: id, before, after: { ...after, ...(secret && { secret_replaced: true }) } });
      return after;
    });
  },
});

export const removeSsoProvider = defineOperation({
  name: "remove_sso_provider",
  description: "Remove a provider that no organization has chosen. The sessions that came through it end.",
  route: "DELETE /sso/providers/{provider_id}",
  input: named,
  output: named,
  ...byOperator,
  annotations: overwrites,
  run: (context, { provider_id: id }) =>
    context.change([], async ({ rows, record, author }) => {
      requireUnlimitedKey(author, purpose);
      const before = describeProvider(await requireProvider(rows, id));
      const user = await rows.organization.findFirst({ where: { ssoProviderId: id } });
      if (user)
        throw new ToolgateError("CONFLICT", `"${user.name}" uses this provider. Its owner must choose another first.`);
      // Identities stay, so that adding the issuer again lets the same people back in.
      await rows.ssoProvider.delete({ where: { id } });
      await rows.session.deleteMany({ where: { providerId: id } });
      record({ type: "sso", targetId: id, before });
      return { provider_id: id };
    }),
});
