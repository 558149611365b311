import { z } from "zod";
import { messageOf } from "@/server/platform/errors";
import { isJsonObject, parseJson, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { parseInput } from "@/server/platform/parse-input";
import { quoted, storableText } from "@/server/platform/text";
import { placeCredential } from "@/server/providers/credential";
import { effectOfMethod } from "@/server/providers/http/access-policy";
import { requireNoOverride } from "@/server/providers/http/overrides";
import { isRequestTool } from "@/server/providers/http/request-tool";
import { transportHeaders } from "@/server/providers/openapi/import/read-parameters";
import type { CatalogService, CatalogTool } from "../../catalog/catalog";
import { originOf } from "../../catalog/service-source";
import { sourceKeyOf, toDeclarations, type StoredDefinition } from "../../catalog/stored-definition";
import { hideBinding, maskTexts } from "../export/describe-tools";
import type { DefinitionEntry } from "../file-schema";
import { Hider } from "../file/placeholders";
import { fault, type Plan } from "./plan";

// A file's definitions were not made by an import, so they are held to what one could have made.

const headerName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]+$/, "must be an HTTP header name")
  .refine((name) => !transportHeaders.test(name) && !/^content-length$/i.test(name), "belongs to the connection");
const parameter = z.object({ name: z.string(), argument: z.string(), style: z.string(), explode: z.boolean() });

const withBinding = z.object({
  binding: z.object({
    method: z.string().regex(/^(?!CONNECT$)[A-Z-]+$/, "must be an HTTP method"),
    server: z
      .string()
      .regex(/^(\/|https?:\/\/)/, "must be a path or an address")
      .optional(),
    path: z.array(z.array(z.union([z.string(), parameter]))),
    fixedQuery: z.string().optional(),
    query: z.array(parameter),
    fixedHeaders: z.record(headerName, z.string()).optional(),
    headers: z.array(parameter.extend({ name: headerName })),
    cookies: z.array(parameter),
    body: z.object({ format: z.object({ kind: z.enum(["json", "text", "form", "multipart", "binary"]) }) }).optional(),
  }),
});

const maxSchemaDepth = 1000;

function parseObject(text: string, field: string): JsonObject {
  let value: Json;
  try {
    value = parseJson(text, maxSchemaDepth);
  } catch (error) {
    throw fault(`\`${field}\` is not valid JSON (${messageOf(error)}).`);
  }
  if (!isJsonObject(value)) throw fault(`\`${field}\` must be a JSON object.`);
  return value;
}

function checkBinding(entry: DefinitionEntry, binding: JsonObject, { link: { source, credential } }: CatalogService) {
  if (source.kind !== "openapi" && source.kind !== "http") return;
  const { method, server, fixedHeaders, headers } = parseInput(withBinding, { binding }).binding;
  if (entry.effect === "read" && effectOfMethod(method) === "write")
    throw fault(
      `\`effect\` must be write for the method ${method}. To call it a read, set that under the service's \`tools\`.`,
    );
  if (source.kind === "openapi") return;
  if (server !== undefined || headers.length > 0)
    throw fault("A plain API's tool can't have a `server` or `headers` of its own.");
  requireNoOverride({ url: new URL(source.url), credential: placeCredential(credential) }, { headers: fixedHeaders });
}

export const keyOf = (entry: { source_name: string; occurrence: number }) =>
  sourceKeyOf(storableText(entry.source_name), entry.occurrence);

function readDeclared({ tags, version, output_schema }: DefinitionEntry, current?: CatalogTool, maskedOutput?: string) {
  if ((tags ?? version ?? output_schema) === undefined) return undefined;
  const labels = toDeclarations({ tags: tags ?? [], version });
  if (output_schema === undefined) return labels;
  const isKept = current && [current.stored.outputSchema, maskedOutput].includes(output_schema);
  const outputSchema = isKept
    ? current.stored.outputSchema
    : stringifyJson(parseObject(output_schema, "output_schema"));
  return { ...labels, outputSchema };
}

/** What an export has masked or hidden of `current` stays as it is stored. */
export function readDefinition(plan: Plan, entry: DefinitionEntry, service: CatalogService, current?: CatalogTool) {
  const stored = current?.stored;
  if (service.kind === "http" && isRequestTool({ sourceName: entry.source_name }))
    throw fault("That is the generic tool, which `access_policy` defines.");
  const isAsStored =
    entry.description === stored?.description &&
    entry.input_schema === stored.inputSchema &&
    (entry.output_schema ?? null) === stored.outputSchema;
  const masked = current && !isAsStored ? maskTexts(current.stored, current.service) : undefined;
  const definition: StoredDefinition = {
    ...{ sourceKey: keyOf(entry), sourceName: storableText(entry.source_name) },
    ...{ effect: entry.effect, deprecated: entry.deprecated, binding: entry.binding },
    description:
      stored && entry.description === masked?.description ? stored.description : storableText(entry.description),
    inputSchema: stored && entry.input_schema === masked?.input_schema ? stored.inputSchema : entry.input_schema,
    ...readDeclared(entry, current, masked?.output_schema),
  };
  if (definition.inputSchema !== stored?.inputSchema)
    definition.inputSchema = stringifyJson(parseObject(entry.input_schema, "input_schema"));
  const isPlain = !entry.binding.includes("${");
  if (isPlain && entry.binding === stored?.binding && entry.effect === stored.effect) return definition;

  const isAtSameOrigin = current && originOf(current.service.link.source) === originOf(service.link.source);
  const kept = current && {
    actual: parseJson(current.stored.binding, Infinity),
    shown: parseJson(hideBinding(entry.name, current.stored, current.service, new Hider()), Infinity),
  };
  const template = parseObject(entry.binding, "binding");
  const { value, unfilled } = isPlain
    ? { value: template, unfilled: [] }
    : plan.secrets.fill(service.name, template, isAtSameOrigin ? kept : undefined);
  if (current && unfilled.length > 0)
    throw fault(
      `Set ${quoted(unfilled)}. A stored secret is kept only while the address and the rest of \`binding\` stay as they are.`,
    );
  const binding = stringifyJson(value);
  if (unfilled.length > 0)
    plan.warnings.add(`\`${entry.name}\` can't be called until you set ${quoted(unfilled)} and apply again.`);
  else if (binding !== stored?.binding || entry.effect !== stored.effect) checkBinding(entry, value, service);
  return { ...definition, binding };
}
