import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { limits } from "@/server/platform/limits";
import { expectedAuth } from "@/server/providers/credential";
import { awaitingNotice } from "../connections/readiness";
import { connectionReport, tableRows, toTableRow } from "../connectors/ask-system";
import { importFrom } from "../networks/import-from";
import { partsOf, storedAs, storedAsField } from "../networks/resolver";
import { defaultAccessField, labelField } from "../operations/fields";
import { adds, defineOperation, type OperationContext } from "../operations/operation";
import { importProgress, progressIdField } from "./import-progress";
import type { ImportedService } from "./import-service";
import { saveService } from "./save-service";
import { ownDescriptionOf, serviceDescriptionField } from "./service-description";
import { newServiceNameField, requireFreeName, suggestName } from "./service-names";
import { managesServices, readsServices } from "./service-operations";
import {
  addableKinds,
  addressOf,
  defaultRefreshMinutes,
  describeSource,
  serviceKinds,
  sourceDetails,
} from "./service-source";
import {
  acceptChangesField,
  accessPolicyField,
  refreshMinutesField,
  requireMayReach,
  sourceFields,
} from "./source-fields";
import { toStoredDefinitions } from "./stored-definition";
import { freeToolNames } from "./tool-names";
import { toolRow } from "./tool-row";

const charactersPerToken = 4;

const previewRow = toolRow
  .pick({ name: true, source_name: true, description: true, effect: true, deprecated: true })
  .extend({ estimated_tokens: z.int() });

export const addService = defineOperation({
  name: "add_service",
  description:
    "Add an MCP server, an OpenAPI document, a plain HTTP API, or a database or other system as a service. " +
    "It answers once the tools can be called.",
  route: "POST /services",
  input: z.strictObject({
    name: newServiceNameField
      .optional()
      .describe("Starts the name of each of its tools. A dry run without it suggests one."),
    display_name: labelField.optional(),
    description: serviceDescriptionField
      .optional()
      .describe("What it is for. Agents read it. The default is the start of its own, and empty is none."),
    kind: z.enum(addableKinds).optional().describe("If you leave it out, it is detected."),
    ...sourceFields,
    access_policy: accessPolicyField.optional(),
    default_access: defaultAccessField.default("admins"),
    accept_changes: acceptChangesField.default(false),
    refresh_minutes: refreshMinutesField.default(defaultRefreshMinutes),
    dry_run: z.boolean().default(false).describe("List the tools and store nothing."),
    progress_id: progressIdField.optional(),
  }),
  output: z.object({
    name: z.string(),
    kind: z.enum(serviceKinds),
    title: z.string().optional().describe("What the service calls itself."),
    description: z.string().optional(),
    url: z.string(),
    ...sourceDetails.shape,
    stored_as: storedAsField,
    tool_count: z.int(),
    warnings: z.array(z.string()),
    awaiting_authorization: z.boolean().optional().describe("It lists its tools once someone connects it."),
    expected_auth: z.array(expectedAuth).optional().describe("What its document asks for, the most used first."),
    system: connectionReport.omit({ warnings: true }).optional().describe("What a connector's test found."),
    tables: tableRows.optional().describe("In a database's dry run: all of them, whatever the policy."),
    tools: z.array(previewRow).optional().describe("In a dry run."),
    estimated_tokens: z
      .int()
      .optional()
      .describe("In a dry run: one for every four characters of the tools' names, descriptions and schemas."),
  }),
  ...managesServices,
  annotations: { ...adds, openWorldHint: true },
  maxRequestBytes: limits.importRequestBytes,
  run: (context, input) =>
    context.core.imports.track(context.caller, input.progress_id, async (report) => {
      const { rows } = context;
      requireMayReach(context.caller, input);
      if (input.name) await requireFreeName(rows, input.name);
      else if (!input.dry_run) throw invalidArgument("name", "is required. A dry run suggests one");

      const imported = await importFrom(context, { ...input, report });
      const { source, tools, title } = imported;
      const name = input.name ?? (await suggestName(rows, title, addressOf(source)));
      const { awaitsAuthorization, security } = imported;
      if (tools.length === 0 && !(awaitsAuthorization && security?.isRequired))
        imported.warnings.push("The service offers no tools.");
      const description = (input.description ?? ownDescriptionOf(imported)) || undefined;
      const summary = {
        ...{ name, kind: source.kind, title, description, url: addressOf(source), ...describeSource(source) },
        stored_as: storedAs(partsOf(imported)),
        tool_count: tools.length,
        system: imported.system,
        warnings: [
          ...(awaitsAuthorization ? [awaitingNotice(context.core.publicUrl, { name })] : warnOfNoCredential(imported)),
          ...imported.warnings,
        ],
        awaiting_authorization: awaitsAuthorization,
        expected_auth: awaitsAuthorization ? undefined : security?.schemes,
      };
      if (input.dry_run)
        return { ...summary, tables: imported.tables?.map(toTableRow), ...(await preview(context, name, imported)) };
      await saveService(context, { ...input, name, description }, imported, report);
      return summary;
    }),
});

/** Not stored with the service, since giving it a credential would leave it stale. */
function warnOfNoCredential({ security, credential }: ImportedService): string[] {
  if (credential || !security?.isRequired) return [];
  const [first] = security.schemes;
  const place = first?.type === "api_key" ? ` in the ${first.in} \`${first.name}\`` : "";
  const wanted = first ? ` (\`${first.type}\`${place})` : "";
  return [`The document asks for a credential${wanted}, and none was given. Calls may fail until you set \`auth\`.`];
}

async function preview({ rows }: OperationContext, service: string, imported: ImportedService) {
  const definitions = await toStoredDefinitions(imported.tools);
  const names = await freeToolNames(rows, service, definitions);
  const tools = definitions.map(({ sourceName, description, effect, deprecated, inputSchema }, index) => {
    const name = names[index] as string;
    return {
      ...{ name, source_name: sourceName, description, effect: effect as "read" | "write" },
      deprecated: deprecated || undefined,
      estimated_tokens: Math.ceil((name.length + description.length + inputSchema.length) / charactersPerToken),
    };
  });
  return { tools, estimated_tokens: tools.reduce((sum, tool) => sum + tool.estimated_tokens, 0) };
}

export const getImportProgress = defineOperation({
  name: "get_import_progress",
  description: "See how far one of your own imports has come, while add_service or reimport_service runs.",
  route: "GET /imports/{progress_id}",
  input: z.strictObject({ progress_id: progressIdField.describe("As you gave it to the import.") }),
  output: importProgress,
  ...managesServices,
  annotations: readsServices.annotations,
  run: ({ core, caller }, { progress_id }) => Promise.resolve(core.imports.of(caller, progress_id)),
});
