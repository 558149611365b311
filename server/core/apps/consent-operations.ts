import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { quoted } from "@/server/platform/text";
import { isVisible } from "../catalog/lookup";
import { scopes as allScopes, type Caller, type Scope } from "../identity/caller";
import { decideKeyLimits } from "../identity/key-minting";
import { checkAskedLimits, keyLimitFields, limitsOfAsked } from "../identity/mint-key";
import { enterableWith, findSession, ssoRequired } from "../identity/sessions";
import { idField } from "../operations/fields";
import { adds, defineOperation, reads, type OperationContext } from "../operations/operation";
import { definePublicOperation } from "../operations/public-operation";
import { appScopes, describeScope, grantableScopes, spellOut } from "./app-scopes";
import { issueCode } from "./authorization-codes";
import { verifiedHostOf } from "./client-metadata";
import { openRequest } from "./consent-request";
import { decideDevice, requirePendingDevice, tidyUserCode } from "./device-flow";
import type { Approval } from "./grant-store";
import { answerUrl, placeOf } from "./redirect-uris";

// These have no route: only a person who is signed in can let an app in.

const requestField = z.string().max(16_000);

const askingFields = {
  request: requestField.optional().describe("From the consent page's address."),
  user_code: z.string().max(100).optional().describe("The code that a device shows, in place of `request`."),
  organization_id: idField.optional().describe("Default: the one that the session acts in."),
};

/** Who asks for what: a client through the browser, or a device. */
async function findAsking({ core, caller }: OperationContext, input: { request?: string; user_code?: string }) {
  if (input.request !== undefined && input.user_code === undefined) {
    const request = openRequest(core.keyring, input.request);
    if ("problem" in request) throw new ToolgateError("NOT_FOUND", request.problem);
    return { ...request, request, device: undefined };
  }
  if (input.user_code === undefined || input.request !== undefined)
    throw invalidArgument("", "must have either `request` or `user_code`");
  const device = await requirePendingDevice(core, caller, input.user_code);
  return { ...device, scopes: JSON.parse(device.askedScopes) as Scope[], request: undefined, device };
}

/** The person in the organization that they picked, which this session must be able to switch to. */
async function findGrantor({ core, caller, origin }: OperationContext, organizationId = caller.organization.id) {
  const session = await findSession(core, origin.sessionToken ?? "");
  if (!session) throw new ToolgateError("UNAUTHENTICATED", "You are signed out. Sign in again.");
  const { member } = core.database.client;
  const { accountId, providerId } = session;
  const enterable = await member.findMany({ where: { accountId, ...enterableWith(providerId) }, select: { id: true } });
  const memberships = await member.findMany({
    where: { accountId, status: "active" },
    include: { organization: true },
    orderBy: { id: "asc" },
  });
  const needsSso = (memberId: string) => !enterable.some(({ id }) => id === memberId);
  const picked = memberships.find((one) => one.organizationId === organizationId);
  const grantor = picked && (await core.callers.ofMember(organizationId, picked.id));
  if (!grantor) throw new ToolgateError("NOT_FOUND", "You belong to no organization with that id.");
  if (needsSso(picked.id)) throw ssoRequired();
  const organizations = memberships.map(({ id, organization }) => ({
    organization_id: organization.id,
    name: organization.name,
    needs_sso: needsSso(id),
  }));
  return { grantor, organizations, catalog: await core.catalogs.of(organizationId) };
}

export const checkAuthorization = definePublicOperation({
  name: "check_authorization",
  input: z.strictObject({ request: requestField }),
  readOnly: true,
  run({ core }, input) {
    const request = openRequest(core.keyring, input.request);
    const { problem = null, returnUrl = null } = "problem" in request ? request : {};
    return Promise.resolve({ problem, return_url: returnUrl, returns_to: returnUrl && placeOf(returnUrl).name });
  },
});

const organization = z.object({ organization_id: z.string(), name: z.string() });

export const getAuthorization = defineOperation({
  name: "get_authorization",
  description: "Read what an app or a device asks of you, and what you can give it.",
  input: z.strictObject(askingFields),
  output: z.object({
    client: z.object({
      name: z.string().describe("The client's own word."),
      verified_host: z.string().nullable().describe("Where its metadata document is, if it has one and is no device."),
    }),
    returns_to: z.string().nullable(),
    returns_to_kind: z.enum(["web", "loopback", "app"]).nullable(),
    device: z
      .object({ user_code: z.string(), source_address: z.string().nullable(), requested_at: z.string() })
      .nullable(),
    user: z.object({ user_id: z.string(), name: z.string(), email: z.string().nullable() }),
    organization: organization.extend({ max_key_lifetime_days: z.int().nullable(), force_confirmation: z.boolean() }),
    organizations: z.array(organization.extend({ needs_sso: z.boolean() })),
    scopes: z.array(
      z.object({
        scope: z.enum(allScopes),
        description: z.string(),
        is_requested: z.boolean(),
        is_default: z.boolean(),
      }),
    ),
    withheld_scopes: z.array(z.enum(allScopes)).describe("Asked for, but not yours to give."),
    services: z.array(z.object({ name: z.string(), display_name: z.string() })),
  }),
  scope: null,
  action: null,
  annotations: reads,
  async run(context, input) {
    const { clientId, clientName, scopes: asked, request, device } = await findAsking(context, input);
    const { grantor, organizations, catalog } = await findGrantor(context, input.organization_id);
    const { id, name, maxKeyLifetimeDays = null, forceConfirmation } = grantor.organization;
    const place = request && placeOf(request.redirectUri);
    const grantable = grantableScopes(grantor, asked);
    return {
      client: { name: clientName, verified_host: verifiedHostOf(clientId, request?.redirectUri) },
      returns_to: place?.name ?? null,
      returns_to_kind: place?.kind ?? null,
      device: device
        ? {
            user_code: tidyUserCode(input.user_code ?? ""),
            source_address: device.deviceAddress,
            requested_at: device.createdAt.toISOString(),
          }
        : null,
      user: { user_id: grantor.member.id, name: grantor.member.name, email: grantor.member.email ?? null },
      organization: {
        organization_id: id,
        name,
        max_key_lifetime_days: maxKeyLifetimeDays,
        force_confirmation: forceConfirmation,
      },
      organizations,
      scopes: grantable.map((scope) => ({
        scope,
        description: describeScope(scope, grantor, !!device),
        is_requested: asked.includes(scope),
        is_default: scope !== "admin",
      })),
      withheld_scopes: asked.filter((scope) => !grantable.some((one) => one === scope)),
      services: [...catalog.services.values()]
        .filter((service) => isVisible(grantor, service))
        .map((service) => ({ name: service.name, display_name: service.displayName }))
        .sort((a, b) => a.display_name.localeCompare(b.display_name, "en")),
    };
  },
});

function chooseScopes(grantor: Caller, asked: Scope[], chosen: Scope[] | undefined): Scope[] {
  const grantable: Scope[] = grantableScopes(grantor, asked);
  const scopes = chosen ? spellOut(chosen) : grantable.filter((scope) => scope !== "admin");
  if (scopes.length === 0) throw invalidArgument("scopes", "must not be empty: give the app something, or deny it");
  if (scopes.every((scope) => grantable.includes(scope))) return scopes;
  throw invalidArgument("scopes", `must be among those that you can give this app: ${quoted(grantable) || "none"}`);
}

export const decideAuthorization = defineOperation({
  name: "decide_authorization",
  description: "Let an app or a device act as you, within the limits that a key can have, or deny it.",
  input: keyLimitFields.extend({
    ...askingFields,
    approve: z.boolean(),
    user_id: idField
      .optional()
      .describe("The member that the page showed, since another tab can sign someone else in."),
  }),
  output: z.object({ redirect_url: z.string().nullable().describe("Where the browser goes next. Null for a device.") }),
  scope: null,
  action: null,
  annotations: adds,
  async run(context, { request: sealed, user_code, organization_id, user_id, approve, ...limits }) {
    const { core, origin } = context;
    const { scopes: asked, request, device } = await findAsking(context, { request: sealed, user_code });
    let approval: Approval | undefined;
    if (approve) {
      const { grantor, catalog } = await findGrantor(context, organization_id);
      if (user_id && user_id !== grantor.member.id)
        throw new ToolgateError(
          "CONFLICT",
          "Someone else has signed in since this page was loaded. Reload it and decide again.",
        );
      const scopes = chooseScopes(grantor, asked, limits.scopes);
      // Some management, such as inviting a person, takes a key with the scope `all` by that name.
      limits.scopes = device && scopes.length === appScopes.length ? ["all"] : scopes;
      checkAskedLimits({ author: grantor, catalog }, limits);
      decideKeyLimits(grantor, limitsOfAsked(limits), Date.now());
      const { sourceAddress } = origin;
      approval = { organizationId: grantor.organization.id, memberId: grantor.member.id, sourceAddress, limits };
    }
    if (device) {
      await decideDevice(core, device, approval);
      return { redirect_url: null };
    }
    const answer: Record<string, string> = approval
      ? { code: await issueCode(core, request, approval) }
      : { error: "access_denied", error_description: "The request was denied." };
    return { redirect_url: answerUrl(request, answer) };
  },
});
