import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { isJsonObject, parseJson, stringifyJson, type Json } from "@/server/platform/json";
import { mapInTurns } from "@/server/platform/pacing";
import { secretsIn } from "@/server/providers/secret-values";
import type { CatalogService, CatalogTool } from "../../catalog/catalog";
import { describeLabels, withDeclarations } from "../../catalog/declarations";
import { maskAnnotations } from "../../catalog/import-service";
import type { ServiceSource } from "../../catalog/service-source";
import { sourceKeyOf, type StoredDefinition } from "../../catalog/stored-definition";
import { nameTools } from "../../catalog/tool-names";
import { toolSettingFields, type ToolSettings } from "../../catalog/tool-settings";
import { secretsInArguments } from "../../connections/program-secrets";
import { isConnector } from "../../connectors/connector-source";
import { redactArguments, redactText } from "../../redaction/redaction";
import { escaped, Hider, unfilledMark } from "../file/placeholders";
import { ifAny, unless } from "./defaults";
import { hidePlace, isUnfilled, placeOf } from "./describe-service";

/** Its tools were pasted or promoted, so no upstream lists them and the file says what they are. */
export const ownsTools = (source: ServiceSource) =>
  source.kind === "http" || (source.kind === "openapi" && !source.document);

/** Without a secret or a sign-in, another instance may be unable to list its tools. */
function mayBeUnreadable({ name, link: { source, credential }, security }: CatalogService): boolean {
  if (source.kind === "builtin" || source.kind === "http" || isConnector(source)) return false;
  if (JSON.stringify(hidePlace(placeOf(source), name, new Hider())).includes("${")) return true;
  if (source.kind !== "openapi") return credential !== undefined || security?.isRequired === true;
  const { document, url } = source;
  return !document || (credential !== undefined && new URL(document.url).origin === new URL(url).origin);
}

/** The name that a tool gets if no other holds it. */
export async function plainNameOf(service: string, sourceName: string): Promise<string> {
  return (await nameTools(service, [sourceName], []))[0] as string;
}

const maxOccurrences = 10_000;

function originOf({ sourceName, sourceKey }: StoredDefinition) {
  let occurrence = 1;
  while (occurrence < maxOccurrences && sourceKeyOf(sourceName, occurrence) !== sourceKey) occurrence++;
  return { source_name: sourceName, occurrence: unless(occurrence, 1) };
}

// The parts of a binding that every call sends as they are.
const sentAsItIs = /^(fixed|fixedQuery|fixedHeaders|defaultText|server)$/;

/** A binding with a placeholder for each value in it that may be secret. */
export function hideBinding(name: string, { binding }: StoredDefinition, { kind, link }: CatalogService, hider: Hider) {
  if (kind !== "http" && !/"(fixed|defaultText|server)|\$\{/.test(binding)) return binding;
  const isSecret = (key: string, text: string) =>
    text.includes(unfilledMark) ||
    hider.knows(text) ||
    secretsIn(key, text).length + secretsInArguments([text]).length > 0 ||
    redactText(text, link.secrets) !== text;
  const hide = (value: Json, key: string, isSent: boolean): Json => {
    if (Array.isArray(value)) return value.map((item) => hide(item, key, isSent));
    if (typeof value === "string") {
      // A promoted tool's path is that of a real call.
      const isOfCall = isSent || (key === "path" && kind === "http");
      return isOfCall && value && isSecret(key, value) ? hider.placeholder(name, key) : escaped(value);
    }
    if (!isJsonObject(value)) return value;
    const members = Object.entries(value);
    return Object.fromEntries(members.map(([one, item]) => [one, hide(item, one, isSent || sentAsItIs.test(one))]));
  };
  return stringifyJson(hide(parseJson(binding, Infinity), "", false));
}

/** A document's examples may hold real keys. Nothing depends on them, so they are masked for good. */
export function maskTexts(
  { description, inputSchema, outputSchema }: StoredDefinition,
  { link: { secrets } }: CatalogService,
) {
  const mask = (value: Json) => parseJson(redactArguments(value, secrets), Infinity);
  const maskSchema = (schema: string) =>
    redactText(schema, secrets) === schema ? schema : stringifyJson(maskAnnotations(parseJson(schema, Infinity), mask));
  return {
    description: redactText(description, secrets),
    input_schema: maskSchema(inputSchema),
    output_schema: outputSchema ? maskSchema(outputSchema) : undefined,
  };
}

export function describeDefinition({ name, stored, isMissing }: CatalogTool, service: CatalogService, hider: Hider) {
  const { description, input_schema, output_schema } = maskTexts(stored, service);
  return {
    ...{ ...originOf(stored), description, effect: stored.effect },
    deprecated: unless(stored.deprecated, false),
    missing: unless(isMissing, false),
    input_schema,
    binding: hideBinding(name, stored, service, hider),
    ...describeLabels(stored),
    output_schema,
  };
}

const settingNames = Object.keys(toolSettingFields) as (keyof ToolSettings)[];

export function describeSettings(settings: ToolSettings): ToolSettings | undefined {
  return ifAny(Object.fromEntries(settingNames.flatMap((name) => (name in settings ? [[name, settings[name]]] : []))));
}

const isDefinedIn = (service: CatalogService) => {
  const isWhole = mayBeUnreadable(service);
  const isWaiting = isUnfilled(placeOf(service.link.source));
  return (tool: CatalogTool) => isWhole || tool.isPromoted || (tool.isMissing && !isWaiting);
};

/** The tools that have settings, or a name that another import might not give them. */
export async function describeTools(service: CatalogService) {
  const isDefined = isDefinedIn(service);
  const plainNames = await mapInTurns(service.tools, async (tool) =>
    isDefined(tool) ? tool.name : plainNameOf(service.name, tool.sourceName),
  );
  const entries = [];
  for (const [index, tool] of service.tools.entries()) {
    const origin = (await plainNames[index]) === tool.name ? undefined : originOf(tool.stored);
    const settings = ifAny(tool.settings) && describeSettings(tool.settings);
    if (origin ?? settings) entries.push({ name: tool.name, ...origin, ...settings });
  }
  return ifAny(entries);
}

/** Its entry under `definitions`, if it needs one. */
export async function describeDefinitions(rows: ScopedClient, service: CatalogService, hider: Hider) {
  const { name, security, link } = service;
  // These are missing only until the secret is given.
  const fate = isUnfilled(placeOf(link.source)) && { missing: undefined };
  const isDefined = isDefinedIn(service);
  const whole = service.tools.some(isDefined) ? await withDeclarations(rows, service) : [];
  const tools = await mapInTurns(whole.filter(isDefined), (tool) => ({
    name: tool.name,
    ...describeDefinition(tool, service, hider),
    ...fate,
  }));
  if (tools.length === 0 && !(service.kind === "openapi" && ownsTools(link.source))) return undefined;
  return {
    service: name,
    security: security && { required: security.isRequired, schemes: ifAny(security.schemes) },
    tools,
  };
}
