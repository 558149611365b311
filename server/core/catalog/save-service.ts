import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { letCallsFinish, mapInTurns } from "@/server/platform/pacing";
import { shorten, storableText } from "@/server/platform/text";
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
import { inChunks, toStoredDefinitions } from "./stored-definition";
import { freeToolNames } from "./tool-names";

interface NewService {
  name: string;
  display_name?: string;
  default_access: string;
  accept_changes: boolean;
  refresh_minutes: number | null;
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
  const { core, caller } = context;
  const { name, default_access, accept_changes } = input;
  const { source, credential, allowPrivateNetwork } = imported;
  const [id, organizationId] = [newId(), caller.organization.id];
  const definitions = await toStoredDefinitions(imported.tools);
  await letCallsFinish();

  const row = await context.change([], async (guarded) => {
    const { rows } = guarded;
    await requireFreeName(rows, name);
    requireNoWayAround(guarded, source);
    await rows.service.deleteMany({ where: { name, isReady: false } });
    const service = await rows.service.create({
      data: {
        ...{ id, organizationId, name, allowPrivateNetwork },
        displayName: input.display_name ?? (shorten(storableText(imported.title?.trim() ?? ""), 100) || name),
        sealedSource: sealSource(core.keyring, id, source),
        defaultAccess: default_access,
        acceptsChanges: accept_changes,
        refreshMinutes: input.refresh_minutes,
        refreshDueAt: canRefresh(source) ? nextRefreshAt(input.refresh_minutes) : null,
        warnings: JSON.stringify(imported.warnings),
        security: imported.security && JSON.stringify(imported.security),
        awaitsAuthorization: imported.awaitsAuthorization,
      },
    });
    await replaceServiceAuth(guarded, core.keyring, { id, source }, credential);
    await writeApp(rows, core.keyring, { organizationId, serviceId: id }, imported.app);
    return service;
  });

  try {
    await letCallsFinish();
    const names = await freeToolNames(context.rows, name, definitions);
    const owner = { organizationId, serviceId: id };
    const tools = await mapInTurns(definitions, (tool, index) => ({
      ...tool,
      ...owner,
      id: newId(),
      name: names[index] as string,
    }));
    let done = 0;
    for await (const data of inChunks(tools, (tool) => tool)) {
      report({ stage: "storing", done, total: tools.length });
      done += data.length;
      await core.tenants.change(organizationId, [], async (rows) => {
        const isNameTaken = (await rows.tool.count({ where: { name: { in: data.map((tool) => tool.name) } } })) > 0;
        if (isNameTaken || (await rows.service.count({ where: { id } })) === 0) throw overtaken();
        await rows.tool.createMany({ data });
      });
    }
    const after = {
      ...{ name, kind: source.kind, url: addressOf(source), enabled: true, default_access, accept_changes },
      ...{ allow_private_network: allowPrivateNetwork, auth_type: credential?.type ?? null, tools: names },
      ...describeSource(source),
    };
    await core.catalogs.preloading(row, () =>
      context.change(["catalog", "connections"], async ({ rows, record }) => {
        if ((await rows.service.updateMany({ where: { id }, data: { isReady: true } })).count === 0) throw overtaken();
        record({ type: "service", targetId: id, after });
      }),
    );
  } catch (error) {
    await purgeService(core.tenants, organizationId, id);
    throw error;
  }
}
