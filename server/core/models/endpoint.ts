import { z } from "zod";
import type { Keyring } from "@/server/platform/crypto/keyring";
import type { ModelEndpoint, Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { checkAddress } from "@/server/platform/outbound/address-guard";
import { refusesReference } from "@/server/providers/references/reference";
import { requireAction } from "../access/actions";
import { lineField } from "../operations/fields";
import type { OperationContext } from "../operations/operation";

/** How the whole address of each purpose's requests ends. */
const purposePaths = { embeddings: /\/embeddings$/, chat: /\/(chat\/completions|messages)$/ };
export type Purpose = keyof typeof purposePaths;

/** All that a request to a model's endpoint needs. */
export interface Endpoint {
  purpose: Purpose;
  url: string;
  model: string;
  apiKey?: string;
  allowPrivateNetwork: boolean;
}

export const endpointFields = {
  url: lineField(2000).min(1).describe("The API's base, such as https://api.openai.com/v1."),
  model: lineField(200).min(1),
  api_key: lineField(4000)
    .regex(/^[ -~]*$/, "must hold only ASCII characters. Copy it again")
    .refine(...refusesReference)
    .nullish()
    .describe("Left out, the stored one stays while the address does. null: none."),
  allow_private_network: z.boolean().optional().describe("Operator only. Left out, it stays while the address does."),
};
type EndpointInput = z.output<z.ZodObject<typeof endpointFields>>;

export const endpointShape = z.object({
  url: z.string(),
  model: z.string(),
  has_api_key: z.boolean(),
  allow_private_network: z.boolean(),
});

/** Fit for an answer and for the history. */
export function describeEndpoint(row: ModelEndpoint): z.output<typeof endpointShape> {
  const { url, model, sealedKey, allowPrivateNetwork } = row;
  return { url, model, has_api_key: sealedKey !== null, allow_private_network: allowPrivateNetwork };
}

export function findEndpoint(rows: ScopedTransaction, purpose: Purpose): Promise<ModelEndpoint | null> {
  return rows.modelEndpoint.findFirst({ where: { purpose } });
}

// With the address, so that the key opens for no other.
const keyBinding = (organizationId: string, { purpose, url }: Pick<ModelEndpoint, "purpose" | "url">) =>
  `model endpoint ${organizationId} ${purpose} ${url}`;

export function openEndpoint(keyring: Keyring, row: ModelEndpoint): Endpoint {
  const { organizationId, purpose, url, model, sealedKey, allowPrivateNetwork } = row;
  const apiKey = sealedKey === null ? undefined : keyring.open(sealedKey, keyBinding(organizationId, row));
  return { purpose: purpose as Purpose, url, model, apiKey, allowPrivateNetwork };
}

export function sealEndpoint(keyring: Keyring, organizationId: string, { apiKey, ...columns }: Endpoint) {
  const sealedKey = apiKey === undefined ? null : keyring.seal(apiKey, keyBinding(organizationId, columns));
  return { organizationId, ...columns, sealedKey, savedAt: new Date(), lastFailure: null, lastFailureAt: null };
}

/** Stores it in place of its purpose's last one, and answers the change for the history. */
export async function replaceEndpoint<Recorded extends object>(
  rows: ScopedTransaction,
  data: Prisma.ModelEndpointUncheckedCreateInput & { purpose: Purpose },
  input: EndpointInput,
  recorded: (row: ModelEndpoint) => Recorded,
) {
  const before = await removeEndpoint(rows, data.purpose);
  const after = await rows.modelEndpoint.create({ data });
  const replacesKey = before?.sealedKey && input.api_key ? { api_key_replaced: true } : {};
  return { before: before ? recorded(before) : undefined, after: { ...recorded(after), ...replacesKey } };
}

/** People paste the base, or the whole address of a request. */
function parseBase(text: string, purpose: Purpose): URL {
  const url = URL.parse(text);
  if (url?.protocol !== "https:" && url?.protocol !== "http:")
    throw invalidArgument("url", "must be an address that starts with https://, such as https://api.openai.com/v1");
  // The address is shown and recorded, so it has no place for a secret.
  if (url.username || url.password || [...url.searchParams.keys()].some((name) => name !== "api-version"))
    throw invalidArgument("url", "must hold no password, and no query but api-version. Give a key as api_key");
  url.pathname = url.pathname.replace(/\/+$/, "").replace(purposePaths[purpose], "");
  return url;
}

/** What the input asks for, with what it leaves out taken from the stored endpoint. Nothing follows a new address. */
export async function draftEndpoint(
  { core, caller, rows }: OperationContext,
  purpose: Purpose,
  input: EndpointInput,
): Promise<Endpoint> {
  const base = parseBase(input.url, purpose);
  const url = base.origin + base.pathname.replace(/\/$/, "") + base.search;
  const stored = await findEndpoint(rows, purpose);
  const kept = stored?.url === url ? openEndpoint(core.keyring, stored) : undefined;
  if (stored?.sealedKey && !kept && input.api_key === undefined)
    throw invalidArgument("api_key", "must be given again, or cleared: the stored key never goes to a new address");

  const allowPrivateNetwork = input.allow_private_network ?? kept?.allowPrivateNetwork ?? false;
  if (allowPrivateNetwork && !kept?.allowPrivateNetwork) requireAction(caller, "operator");
  if (base.protocol === "http:" && !allowPrivateNetwork)
    throw invalidArgument("url", "must be an https:// address, or http:// with allow_private_network");
  await checkAddress(base, allowPrivateNetwork);
  const apiKey = input.api_key === undefined ? kept?.apiKey : input.api_key?.replace(/^bearer\s+/i, "") || undefined;
  return { purpose, url, model: input.model, apiKey, allowPrivateNetwork };
}

/** Answers the row that it deleted, for the history. */
export async function removeEndpoint(rows: ScopedTransaction, purpose: Purpose) {
  const before = await findEndpoint(rows, purpose);
  await rows.modelEndpoint.deleteMany({ where: { purpose } });
  return before;
}

/** Tries an endpoint before it is saved, and closes its client. */
export async function testDraft<T>(what: string, client: { close(): void }, probing: Promise<T>): Promise<T> {
  try {
    return await probing;
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    const message = `The ${what} failed its test and was not saved. ${error.message}`;
    throw new ToolgateError(error.code, message, error.details, error);
  } finally {
    client.close();
  }
}
