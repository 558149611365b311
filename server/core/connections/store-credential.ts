import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { isJsonObject } from "@/server/platform/json";
import { parseInput } from "@/server/platform/parse-input";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { credentialSchema, placeCredential, type GivenCredential } from "@/server/providers/credential";
import { mentionsReference } from "@/server/providers/references/reference";
import { findRefusal } from "../access/actions";
import { isBoundOn } from "../access/escalation-guard";
import { CallTrace } from "../analytics/call-trace";
import type { CatalogService } from "../catalog/catalog";
import { catalogOf } from "../catalog/lookup";
import { gatewayService } from "../catalog/logged-services";
import { originOf } from "../catalog/service-source";
import { isConnector } from "../connectors/connector-source";
import type { Caller } from "../identity/caller";
import { idField, jsonObjectField, labelField, orJsonText, serviceNameField } from "../operations/fields";
import { defineOperation, overwrites, type OperationContext } from "../operations/operation";
import { redactText } from "../redaction/redaction";
import { syncIfAwaiting } from "./after-connect";
import { checkOne } from "./check-connection";
import { usableConnections } from "./connection-access";
import { describeConnection } from "./connection-rows";
import { viewOf } from "./connection-view";
import { credentialFromValue, formsOf, requireFit, toHeldFor, type Latitude } from "./credential-forms";
import { takesSignIn } from "./oauth-app";
import { requireConnection, requireTarget, type Wanted } from "./reach";
import { connectUrl } from "./readiness";
import { factsOf, saveConnection } from "./save-connection";
import { openCredential } from "./sealed-access";
import { connectionRow } from "./shapes";

const savedRow = connectionRow.extend({
  replaced: z.boolean().describe("It took the place of an earlier credential."),
  message: z.string(),
});

interface Pasted extends Wanted {
  credentialFor(service: CatalogService): GivenCredential;
  /** It replaces the owner's pasted connection of the same name, so that storing twice makes one. */
  replacesByName: boolean;
}

function requireTakesPasted({ core }: OperationContext, service: CatalogService): void {
  if (formsOf(service).length > 0) return;
  const why = takesSignIn(service.link.source)
    ? `is connected by signing in, not with a key. Send the user to ${connectUrl(core.publicUrl, service.name)}`
    : "takes no credential.";
  throw new ToolgateError("INVALID_ARGUMENTS", `\`${service.name}\` ${why}`);
}

function latitudeOf(caller: Caller, service: CatalogService): Latitude {
  if (caller.member.role !== "owner" && isBoundOn(caller, service)) return "none";
  // They could set the service's own `auth`.
  return findRefusal(caller, { scope: "admin", action: "services:Manage" }) ? "key_names" : "any";
}

async function savePasted(context: OperationContext, pasted: Pasted): Promise<z.output<typeof savedRow>> {
  const { core, caller } = context;
  const { service } = await requireTarget(await factsOf(context), pasted);
  requireTakesPasted(context, service);
  const credential = toHeldFor(service, pasted.credentialFor(service), caller);
  await service.link.home?.askAgentToCheck(service.link.source, credential);
  const latitude = latitudeOf(caller, service);
  // An admin at the form may know better than the service's document.
  if (pasted.replacesByName || latitude !== "any" || service.kind === "builtin")
    requireFit(service, credential, latitude);
  if (pasted.name && redactText(pasted.name, placeCredential(credential).secrets) !== pasted.name)
    throw invalidArgument("name", "must not hold the secret, since it is shown and recorded");

  const origin = originOf(service.link.source);
  const { row, isReplaced } = await saveConnection(context, pasted, {
    credential,
    origin,
    replaces({ existing }, held) {
      const named = pasted.replacesByName ? held.filter(({ name }) => name === (pasted.name ?? "")) : [];
      const replaced = (existing ? [existing] : named).find(
        (one) => openCredential(core.keyring, one, origin)?.type !== "oauth",
      );
      if (replaced ?? !existing) return replaced;
      const message =
        "That connection was made by signing in, and a pasted value doesn't replace it. Leave connection_id out to add another, or remove it first.";
      throw new ToolgateError("CONFLICT", message);
    },
  });

  const syncFailure = await syncIfAwaiting(context, service, row.id);
  const read = async () => requireConnection(await factsOf(context), row.id);
  let stored = await read();
  const usable = usableConnections(await viewOf(context), caller, stored.service);
  const isUsable = usable.some(({ id }) => id === row.id);
  // A built-in service's probe, or a connector's, also names the account.
  const check =
    isUsable && (service.kind === "builtin" || isConnector(service))
      ? await checkOne(context, stored.service, stored.saved)
      : undefined;
  if (check) stored = await read();
  const remarks = [
    isReplaced ? "The credential replaced the earlier one." : "The credential is stored.",
    check && check.status !== "verified" && `Its check gave ${check.status}: ${check.message}`,
    syncFailure,
    isUsable &&
      usable.length > 1 &&
      `You now have ${usable.length} connections to \`${service.name}\`, so each call needs a connection_id.`,
  ];
  return {
    ...describeConnection(context, stored.service, stored.saved),
    replaced: isReplaced,
    message: remarks.filter(Boolean).join(" "),
  };
}

const withCredential = z.object({ credential: credentialSchema });
const parseCredential = (credential: object) => parseInput(withCredential, { credential }).credential;

/** Stores a value that a tool answered as the caller's own connection, in the form that the service takes. */
export function storeOwnCredential(
  context: OperationContext,
  service: string,
  value: string,
  { name }: { name?: string } = {},
) {
  if (mentionsReference(value))
    throw new ToolgateError("CONFLICT", "The value is a secret reference, and no tool gets to name a secret.");
  const credentialFor = (found: CatalogService) => parseCredential(credentialFromValue(found, value));
  return savePasted(context, { service, name, credentialFor, replacesByName: true });
}

/** A secret may be in any field, under any name, and so in an error's words. The record holds none of either. */
async function logStoring(context: OperationContext, input: unknown, error?: ToolgateError): Promise<object> {
  if (!context.caller.key) return {};
  const named = isJsonObject(input) && typeof input.service === "string" ? input.service : "";
  const trace = new CallTrace(context, "store_credential", {
    service: (await catalogOf(context)).services.get(named)?.name ?? null,
  });
  trace.describe({ service: gatewayService, effect: "write" });
  if (!error) trace.start("never");
  await (error
    ? trace.fail(new ToolgateError(error.code, "The credential was not stored.", {}, error))
    : trace.succeed());
  return {};
}

export const storeCredential = defineOperation({
  name: "store_credential",
  group: "core",
  description:
    "Store a key that the user gave you for a service, as their own connection. It replaces their earlier one of the same name. " +
    "Never guess one; for OAuth, send them to the link in the error.",
  route: "POST /credentials",
  input: z.strictObject({
    service: serviceNameField.min(1),
    credential_type: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(["bearer", "api_key", "basic"]))
      .optional()
      .describe("bearer, api_key or basic. Default: what the service takes."),
    credential_value: z
      .string()
      .max(20_000)
      .optional()
      .describe("For basic: USER:PASSWORD. Admins: vault://… or env://… too."),
    credential: orJsonText(jsonObjectField)
      .optional()
      .describe("In place of those two: `type` and the fields of a credential_schema."),
    name: labelField.optional().describe("For a second account."),
    connection_id: idField.optional().describe("The one to replace."),
  }),
  output: savedRow,
  scope: "tasks:create",
  action: null,
  annotations: { ...overwrites, openWorldHint: true },
  logRefusal: logStoring,
  async run(context, input) {
    const { credential, credential_type: type, credential_value: value } = input;
    const credentialFor = (service: CatalogService) => {
      if (value !== undefined && !credential) return parseCredential(credentialFromValue(service, value, type));
      if (!credential || value !== undefined)
        throw invalidArgument("credential_value", "or else `credential` is needed, and not both");
      const form = formsOf(service).find((one) => one.type === (credential.type ?? type ?? one.type));
      return parseCredential({ type: form?.type ?? type, ...form?.fixed, ...credential });
    };
    const saved = await savePasted(context, { ...input, credentialFor, replacesByName: true }).catch(
      async (error: unknown) => {
        const failure = toToolgateError(error);
        await logStoring(context, input, failure);
        throw failure;
      },
    );
    await logStoring(context, input);
    return saved;
  },
});

export const targetFields = {
  service: serviceNameField.min(1),
  name: labelField.optional(),
  connection_id: idField.optional().describe("Gives this connection the new credential, in place of adding one."),
  shared: z.boolean().optional().describe("For the organization. Needs connections:Manage."),
  user_id: idField.optional().describe("For this agent. Needs connections:Manage."),
};

export const addConnection = defineOperation({
  name: "save_connection",
  description:
    "Add a connection with a pasted credential: your own, a shared one or an agent's. Or replace one's credential.",
  route: "POST /connections",
  input: z.strictObject({ ...targetFields, credential: credentialSchema }),
  output: savedRow,
  scope: "tasks:create",
  action: null,
  annotations: { ...overwrites, openWorldHint: true },
  run: (context, input) =>
    savePasted(context, { ...input, credentialFor: () => input.credential, replacesByName: false }),
});
