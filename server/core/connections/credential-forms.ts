import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { quoted } from "@/server/platform/text";
import { connectorKinds } from "@/server/providers/connectors/kinds";
import type { GivenCredential, ExpectedAuth, HeldCredential } from "@/server/providers/credential";
import { mentionsReference } from "@/server/providers/references/reference";
import { secretsIn } from "@/server/providers/secret-values";
import { providerOf } from "../builtins/builtin-source";
import type { CatalogService } from "../catalog/catalog";
import { noCredentialForProgram } from "../catalog/stdio-source";
import { isConnector, requireAuthType } from "../connectors/connector-source";
import type { Caller } from "../identity/caller";
import { requireMayStoreReferences } from "../networks/may-store";
import { sharesMark, type Place } from "./addresses";
import type { CredentialForm } from "./shapes";

// What a person can paste for a service. The pages, the errors and the checks all use the same forms.

const secret = (name: string, label: string) => ({ name, label, is_secret: true });
const plain = (name: string, label: string) => ({ name, label, is_secret: false });

const bearerForm: CredentialForm = { type: "bearer", label: "Bearer token", fields: [secret("token", "Token")] };
const basicForm: CredentialForm = {
  type: "basic",
  label: "User name and password",
  fields: [plain("username", "User name"), secret("password", "Password")],
};
const keyForm = (place: string, name: string): CredentialForm => ({
  type: "api_key",
  label: `API key (${name})`,
  fixed: { in: place, name },
  fields: [secret("key", "API key")],
});
const headersForm = (names: string[]): CredentialForm => ({
  type: "headers",
  label: "Headers",
  fields: names.map((name) => secret(name, name)),
});

function formLike(credential: HeldCredential | undefined): CredentialForm | undefined {
  if (credential?.type === "api_key") return keyForm(credential.in, credential.name);
  if (credential?.type === "headers") return headersForm(Object.keys(credential.headers));
  if (credential?.type !== "client_credentials")
    return [bearerForm, basicForm].find(({ type }) => type === credential?.type);
  const { client, scope } = credential;
  return {
    type: "client_credentials",
    label: "Client credentials",
    fixed: { token_url: client.tokenUrl, client_auth: client.clientAuth, ...(scope && { scope }) },
    fields: [plain("client_id", "Client ID"), secret("client_secret", "Client secret")],
  };
}

function formAskedBy({ type, in: place = "header", name }: ExpectedAuth): CredentialForm | undefined {
  if (name && type === "api_key") return keyForm(place, name);
  return name && type === "headers" ? headersForm([name]) : [bearerForm, basicForm].find((form) => form.type === type);
}

/** The type, and the places in a request that it takes. */
function signatureOf({ type, fixed, fields }: CredentialForm): string {
  const places = [fixed?.in, fixed?.name, fixed?.token_url, ...fields.map(({ name }) => name)];
  return [type, ...places.map((place) => place?.toLowerCase()).sort()].join();
}

/** Undefined if nothing says what the service takes. */
function knownForms({ link: { source, credential }, security }: CatalogService): CredentialForm[] | undefined {
  if (source.kind === "stdio") return [];
  if (isConnector(source)) {
    const forms = [basicForm, bearerForm, formLike(credential)];
    return connectorKinds[source.kind].auth.flatMap((type) => forms.find((form) => form?.type === type) ?? []);
  }
  if (source.kind === "builtin") {
    const key = providerOf(source)?.auth?.key;
    if (!key) return [];
    const { label, help, url, isBare } = key;
    const form = isBare ? keyForm("header", "Authorization") : bearerForm;
    return [{ ...form, label, help, url, fields: form.fields.map((field) => ({ ...field, label })) }];
  }
  const forms = [formLike(credential), ...(security?.schemes ?? []).map(formAskedBy)].filter((form) => !!form);
  return forms.length > 0 ? [...new Map(forms.map((form) => [signatureOf(form), form])).values()] : undefined;
}

export function formsOf(service: CatalogService): CredentialForm[] {
  return knownForms(service) ?? [bearerForm, keyForm("header", "X-API-Key"), basicForm];
}

/** None where only shared connections count, since a member's own would be refused. */
export const formsForMembers = (service: CatalogService): CredentialForm[] =>
  service.connectionRule === "shared" ? [] : formsOf(service);

function misfit(service: CatalogService): ToolgateError {
  const forms = formsOf(service);
  const described = forms.map(
    ({ type, fields, fixed }) =>
      `${type}${fixed?.name ? ` in \`${fixed.name}\`` : ""} (${quoted(fields.map(({ name }) => name))})`,
  );
  const message = `That is not a credential that \`${service.name}\` takes. It takes ${described.join(" or ")}: see details.credential_schema.`;
  return new ToolgateError("INVALID_ARGUMENTS", message, { credential_schema: forms });
}

/** One pasted value as the service takes it, yet to be parsed. Agents call any key a bearer, so `type` only chooses. */
export function credentialFromValue(service: CatalogService, value: string, type?: string): object {
  if (type === "basic") {
    const [, username, password] = /^([^:]*):(.*)$/s.exec(value.trim()) ?? [];
    if (mentionsReference(value) && !mentionsReference(password ?? ""))
      throw invalidArgument(
        "credential_value",
        "must be USER:REFERENCE. For a reference as the user name, use `credential`",
      );
    if (username === undefined) throw invalidArgument("credential_value", "must be USER:PASSWORD for the type basic");
    return { type, username, password };
  }
  const single = formsOf(service).filter(({ fields }) => fields.length === 1);
  const form = single.find((one) => one.type === type) ?? single[0];
  if (!form) throw misfit(service);
  const values = Object.fromEntries(form.fields.map(({ name }) => [name, value]));
  return { type: form.type, ...form.fixed, ...(form.type === "headers" ? { headers: values } : values) };
}

/** Which places in a request someone may choose for a credential, where the service names none. */
export type Latitude = "any" | "key_names" | "none";

/** A credential is added after the policies have judged a call, so a header or a parameter of one's own could get around them. */
export function requireFit(service: CatalogService, credential: HeldCredential, latitude: Latitude): void {
  const given = formLike(credential);
  if (given && formsOf(service).map(signatureOf).includes(signatureOf(given))) return;
  const names =
    credential.type === "api_key"
      ? [credential.name]
      : credential.type === "headers"
        ? Object.keys(credential.headers)
        : [];
  const hasKeyNames = names.length > 0 && names.every((name) => secretsIn(name, "any").length > 0);
  if (knownForms(service) || !(latitude === "any" || (latitude === "key_names" && hasKeyNames))) throw misfit(service);
}

/** `current` lends its mark to client credentials for the same token endpoint. */
export function toHeld(
  credential: GivenCredential,
  service: Place,
  current: HeldCredential | undefined,
): HeldCredential {
  if (credential.type !== "client_credentials") return credential;
  const { token_url: tokenUrl, client_id: clientId, client_secret: clientSecret, client_auth: clientAuth } = credential;
  const known =
    current?.type === "client_credentials" && current.client.tokenUrl === tokenUrl ? current.client : undefined;
  const allowPrivateNetwork = known?.allowPrivateNetwork === true || sharesMark(service, tokenUrl);
  if (new URL(tokenUrl).protocol === "http:" && !allowPrivateNetwork)
    throw invalidArgument(
      "token_url",
      "must use https, unless the operator gives it for a service on a private network",
    );
  const client = { tokenUrl, clientId, clientSecret, clientAuth, allowPrivateNetwork };
  return { type: "client_credentials", client, scope: credential.scope };
}

/** For a credential that is given to a service that exists. */
export function toHeldFor({ link }: CatalogService, credential: GivenCredential, giver: Caller): HeldCredential {
  const { source } = link;
  if (source.kind === "stdio") throw noCredentialForProgram();
  if (isConnector(source)) requireAuthType(source.kind, credential.type);
  requireMayStoreReferences(giver, { credential });
  // A data-plane agent has prefixes of its own, and is the only one to ask a token endpoint.
  const isLocal = source.networkAgent !== undefined;
  if (!isLocal) link.home?.resolver.check({ kind: source.kind, url: source.url, credential });
  const mark = {
    allowPrivateNetwork: isLocal || link.allowPrivateNetwork,
    isVouched: isLocal || giver.member.isOperator,
  };
  return toHeld(credential, { url: source.url, ...mark }, link.credential);
}
