import type { Prisma, Service } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { letCallsFinish, mapInTurns } from "@/server/platform/pacing";
import { shorten, storableText } from "@/server/platform/text";
import type { Changing } from "../audit/change";
import { replaceServiceAuth } from "../connections/connection-rows";
import { writeApp } from "../connections/oauth-app";
import { sealSource } from "../connections/sealed-access";
import type { OperationContext } from "../operations/operation";
import type { ReportProgress } from "./import-progress";
import type { ImportedService } from "./import-service";
import { purgeService } from "./remove-service";
import { requireNoWayAround } from "./service-guards";
import { requireFreeName } from "./service-names";
import { addressOf, canRefresh, describeSource, nextRefreshAt } from "./service-source";
import { inChunks, toStoredDefinitions, type StoredDefinition } from "./stored-definition";
import { freeToolNames } from "./tool-names";

interface NewService {
  name: string;
  display_name?: string;
  description?: string;
  default_access: string;
  accept_changes: boolean;
  refresh_minutes: number | null;
  enabled?: boolean;
}

const overtaken = () =>
  new ToolgateError("CONFLICT", "Another import took this name, or a tool's, meanwhile.", {}, { retryable: true });

/**
 * One transaction for thousands of tools would hold up every call's record. So they are stored a few at a time, under
 * a service that nobody sees until its last step. What a crash leaves goes when the name is added again.
 */
export async function saveService(
  context: OperationContext,
  input: NewService,
  imported: ImportedService,
  report: ReportProgress,
) {
  const definitions = await toStoredDefinitions(imported.tools);
  await letCallsFinish();
  const row = await stageService(context, newId(), input, imported);
  const { id, organizationId } = row;
  try {
    await letCallsFinish();
    const names = await freeToolNames(context.rows, input.name, definitions);
    const owner = { organizationId, serviceId: id };
    const tools = await mapInTurns(definitions, (tool, index) => ({
      ...tool,
      ...owner,
      id: newId(),
      name: names[index] as string,
    }));
    await stageTools(context, id, tools, report);
    await context.core.catalogs.preloading(row, () =>
      context.change(["catalog", "connections"], (changing) => publishService(changing, row, imported, names)),
    );
  } catch (error) {
    await purgeService(context.core.tenants, organizationId, id);
    throw error;
  }
}

/** Stores a service that nobody sees yet, with no tools. Purge it if a later step fails. */
export function stageService(context: OperationContext, id: string, input: NewService, imported: ImportedService) {
  const { keyring } = context.core;
  const organizationId = context.caller.organization.id;
  const { name, enabled } = input;
  const { source, credential, allowPrivateNetwork } = imported;
  return context.change([], async (guarded) => {
    const { rows } = guarded;
    await requireFreeName(rows, name);
    requireNoWayAround(guarded, source);
    await rows.service.deleteMany({ where: { name, isReady: false } });
    const service = await rows.service.create({
      data: {
        ...{ id, organizationId, name, enabled, allowPrivateNetwork },
        displayName: input.display_name ?? (shorten(storableText(imported.title?.trim() ?? ""), 100) || name),
        description: input.description || null,
        sealedSource: sealSource(keyring, id, source),
        defaultAccess: input.default_access,
        acceptsChanges: input.accept_changes,
        refreshMinutes: input.refresh_minutes,
        refreshDueAt: canRefresh(source) ? nextRefreshAt(input.refresh_minutes) : null,
        warnings: JSON.stringify(imported.warnings),
        security: imported.security && JSON.stringify(imported.security),
        awaitsAuthorization: imported.awaitsAuthorization,
      },
    });
    await replaceServiceAuth(guarded, keyring, { id, source }, credential);
    await writeApp(rows, keyring, { organizationId, serviceId: id }, imported.app);
    return service;
  });
}

export async function stageTools(
  { core, caller }: OperationContext,
  serviceId: string,
  tools: (Prisma.ToolCreateManyInput & StoredDefinition)[],
  report?: ReportProgress,
): Promise<void> {
  let done = 0;
  for await (const data of inChunks(tools, (tool) => tool)) {
    report?.({ stage: "storing", done, total: tools.length });
    done += data.length;
    await core.tenants.change(caller.organization.id, [], async (rows) => {
      const isNameTaken = (await rows.tool.count({ where: { name: { in: data.map((tool) => tool.name) } } })) > 0;
      if (isNameTaken || (await rows.service.count({ where: { id: serviceId } })) === 0) throw overtaken();
      await rows.tool.createMany({ data });
    });
  }
}

/** The last step, which shows a staged service. */
export async function publishService(
  { rows, record }: Changing,
  { id, name, description, enabled, defaultAccess, acceptsChanges }: Service,
  { source, credential, allowPrivateNetwork }: ImportedService,
  tools: string[],
): Promise<void> {
  if ((await rows.service.updateMany({ where: { id }, data: { isReady: true } })).count === 0) throw overtaken();
  const after = {
    ...{ name, kind: source.kind, url: addressOf(source), enabled },
    ...{ default_access: defaultAccess, accept_changes: acceptsChanges },
    ...{ allow_private_network: allowPrivateNetwork, auth_type: credential?.type ?? null, tools },
    ...describeSource(source),
    description: description ?? undefined,
  };
  record({ type: "service", targetId: id, after });
}
