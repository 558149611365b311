import { z } from "zod";
import { decideAction } from "../access/actions";
import { catalogOf, isVisible } from "../catalog/lookup";
import { suggestName } from "../catalog/service-names";
import { managesServices } from "../catalog/service-operations";
import { lineField, pageFields, pageOf, pageSummary, summarizePage } from "../operations/fields";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { listedApi } from "./api-list";
import { addressKey, brandingOf } from "./branding";
import { maxRegistryPage, readRegistryEntry, registryServer } from "./mcp-registry";
import { authorizations, vendors } from "./vendors";

const searchesOutside = { ...managesServices, annotations: { ...reads, openWorldHint: true } } as const;
const queryField = lineField(200).toLowerCase().default("");
const addedAs = { added_as: z.array(z.string()).describe("The organization's services that come from this address.") };
const unverified = "Anyone can list an entry, so its text is unverified.";

const wordsOf = (query: string) => query.split(/\s+/).filter(Boolean);

/** Those that hold every word. The ones that hold them in their name come first. */
function matching<T>(items: readonly T[], query: string, nameOf: (item: T) => string, textOf: (item: T) => string) {
  const words = wordsOf(query);
  const holdsAll = (text: string) => words.every((word) => text.includes(word));
  const found = items.filter((item) => holdsAll(`${nameOf(item)} ${textOf(item)}`.toLowerCase()));
  const isNamed = (item: T) => holdsAll(nameOf(item).toLowerCase());
  return [...found.filter(isNamed), ...found.filter((item) => !isNamed(item))];
}

/** Finds the services at an MCP server's address, or from a document's. */
async function addedFinder(context: OperationContext): Promise<(address: string) => string[]> {
  const names = new Map<string, string[]>();
  for (const { name, link } of (await catalogOf(context)).services.values()) {
    const { source } = link;
    const address = source.kind === "mcp" ? source.url : source.kind === "openapi" && source.document?.url;
    if (address) names.set(addressKey(address), [...(names.get(addressKey(address)) ?? []), name]);
  }
  return (address) => names.get(addressKey(address)) ?? [];
}

const listDirectory = defineOperation({
  name: "list_directory",
  description:
    "List the MCP servers that vendors run for their own products. " +
    'To add one, give its name, display_name and url to add_service, with the kind "mcp".',
  route: "GET /directory",
  input: z.strictObject({ query: queryField, ...pageFields(100, 100) }),
  output: z.object({
    servers: z.array(
      z.object({
        name: z.string().describe("Free in this organization."),
        display_name: z.string(),
        summary: z.string(),
        logo: z.string().optional(),
        url: z.string(),
        authorization: z
          .enum(authorizations)
          .describe("`gated` may refuse a client that the vendor has not approved. `own_app` needs an OAuth app."),
        note: z.string().optional(),
        ...addedAs,
      }),
    ),
    ...pageSummary,
    can_search: z.object({ mcp_registry: z.boolean(), apis_guru: z.boolean() }).describe("False if turned off."),
  }),
  ...managesServices,
  annotations: reads,
  async run(context, input) {
    const { services } = await catalogOf(context);
    const findAdded = await addedFinder(context);
    const found = matching(
      vendors,
      input.query,
      (vendor) => vendor.displayName,
      (vendor) => vendor.summary,
    );
    const servers = pageOf(found, input).map(async ({ name, displayName, ...vendor }) => ({
      name: services.has(name) ? await suggestName(context.rows, displayName, vendor.url) : name,
      display_name: displayName,
      ...vendor,
      added_as: findAdded(vendor.url),
    }));
    const { directory } = context.core;
    return {
      servers: await Promise.all(servers),
      ...summarizePage(found.length, input),
      can_search: { mcp_registry: directory.isOn("mcpRegistry"), apis_guru: directory.isOn("apisGuru") },
    };
  },
});

const searchMcpRegistry = defineOperation({
  name: "search_mcp_registry",
  description: `Search the official MCP Registry for remote servers, by name. ${unverified}`,
  route: "GET /directory/mcp-registry",
  input: z.strictObject({
    query: queryField.describe("Part of a name. Names have no spaces, so words are joined with hyphens."),
    limit: z.int().min(1).max(maxRegistryPage).default(60).describe("Entries to read, those left out included."),
    cursor: lineField(1000).optional(),
  }),
  output: z.object({
    servers: z.array(registryServer.extend(addedAs)),
    left_out: z
      .object({ not_remote: z.int(), unusable: z.int() })
      .describe("Of this page: programs to install, and entries that are withdrawn or malformed."),
    next_cursor: z.string().nullable(),
  }),
  ...searchesOutside,
  async run(context, { query, limit, cursor }) {
    const page = await context.core.directory.registryPage({
      ...{ version: "latest", limit: String(limit) },
      ...(query && { search: wordsOf(query).join("-") }),
      ...(cursor && { cursor }),
    });
    const findAdded = await addedFinder(context);
    const servers = [];
    const left_out = { not_remote: 0, unusable: 0 };
    for (const entry of (page.servers ?? []).map(readRegistryEntry)) {
      if (typeof entry === "string") left_out[entry]++;
      else servers.push({ ...entry, added_as: findAdded(entry.url) });
    }
    return { servers, left_out, next_cursor: page.metadata?.nextCursor || null };
  },
});

const searchApisGuru = defineOperation({
  name: "search_apis_guru",
  description: `Search APIs.guru's OpenAPI descriptions, by provider, title and summary. ${unverified}`,
  route: "GET /directory/apis-guru",
  input: z.strictObject({ query: queryField, ...pageFields(50, 200) }),
  output: z.object({
    apis: z.array(listedApi.extend(addedAs)),
    left_out: z.object({ unusable: z.int() }).describe("Of the whole list: malformed entries."),
    ...pageSummary,
  }),
  ...searchesOutside,
  async run(context, input) {
    const { apis, unusable } = await context.core.directory.apiList();
    const findAdded = await addedFinder(context);
    const found = matching(
      apis,
      input.query,
      ({ id, title = "" }) => `${id} ${title}`,
      ({ description = "" }) => description,
    );
    return {
      apis: pageOf(found, input).map((api) => ({ ...api, added_as: findAdded(api.spec_url) })),
      left_out: { unusable },
      ...summarizePage(found.length, input),
    };
  },
});

const listServiceLogos = defineOperation({
  name: "list_service_logos",
  description: "Get the logo of each service that you can see and that has one, by the service's name.",
  route: "GET /directory/logos",
  input: z.strictObject({}),
  output: z.object({ logos: z.record(z.string(), z.string()) }),
  scope: "integrations:read",
  action: null,
  annotations: reads,
  async run(context) {
    const { caller } = context;
    const seesAll = decideAction(caller, "services:Read").allowed;
    const pairs = [...(await catalogOf(context)).services.values()].flatMap((service) => {
      const { logo } = brandingOf(service);
      return logo && (seesAll || isVisible(caller, service)) ? [[service.name, logo] as const] : [];
    });
    return { logos: Object.fromEntries(pairs) };
  },
});

export const directoryOperations = [listDirectory, searchMcpRegistry, searchApisGuru, listServiceLogos] as const;
