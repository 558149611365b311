import type { Service } from "@/server/platform/database/generated/sqlite/client";
import { messageOf } from "@/server/platform/errors";
import { letCallsFinish, mapInTurns } from "@/server/platform/pacing";
import { withoutEscalation, type Guarded } from "../access/escalation-guard";
import { purgeService } from "../catalog/remove-service";
import { publishService, stageService, stageTools } from "../catalog/save-service";
import { revokeInBackground } from "../connections/end-connections";
import { departureTopics } from "../people/memberships";
import { isUnfilled, placeOf } from "./export/describe-service";
import type { MadePlan } from "./plan/make-plan";
import { rowOf } from "./plan/outcome";
import { phases, type Plan } from "./plan/plan";
import type { NewService } from "./plan/plan-services";
import { changedMeanwhile, isCurrent } from "./snapshot";

async function stage({ context }: Plan, { service, imported, refreshMinutes }: NewService): Promise<Service> {
  const { id, name, enabled } = service;
  const settings = {
    ...{ name, enabled, display_name: service.displayName, default_access: service.defaultAccess },
    ...{ description: service.description, accept_changes: service.acceptsChanges, refresh_minutes: refreshMinutes },
  };
  const row = await stageService(context, id, settings, imported);
  // A refresh would start its program, or call its address, without the secret.
  if (isUnfilled(placeOf(imported.source)))
    await context.rows.service.update({ where: { id }, data: { refreshDueAt: null } });
  await stageTools(context, id, await mapInTurns(service.tools, (tool) => rowOf(tool, id, row.organizationId)));
  return row;
}

async function writeAll({ plan, outcome, added }: MadePlan, staged: Service[], guarded: Guarded): Promise<void> {
  if (!(await isCurrent(guarded.rows, plan.snapshot))) throw changedMeanwhile();
  const write = async (phase: (typeof phases)[number]) => {
    for (const one of plan.writes.get(phase) ?? []) {
      await plan.takeTurns();
      await one(guarded);
    }
  };
  // Adding a service gives nobody more than its author, so the guard starts from there.
  for (const [index, { service, imported }] of added.entries())
    await publishService(
      guarded,
      staged[index] as Service,
      imported,
      service.tools.map(({ name }) => name),
    );
  const { author, groups } = plan.snapshot;
  const subjectIds = [author.organization.id, ...groups.map(({ id }) => id), ...plan.newSubjectIds];
  await withoutEscalation({ ...guarded, catalog: outcome }, { subjectIds }, async () => {
    for (const phase of phases) if (phase !== "removals") await write(phase);
  });
  await write("removals");
}

/**
 * New services are stored first, a few tools at a time, where nobody sees them. One transaction then shows them and
 * makes every other change, so a failure or a crash before its end leaves all as it was.
 */
export async function commitPlan(made: MadePlan): Promise<void> {
  const { plan, added } = made;
  const { context } = plan;
  const { core, caller } = context;
  try {
    const staged: Service[] = [];
    for (const service of added) staged.push(await stage(plan, service));
    await letCallsFinish();
    const commit = () => context.change([...departureTopics, "catalog"], (guarded) => writeAll(made, staged, guarded));
    await staged.reduce((next, row) => () => core.catalogs.preloading(row, next), commit)();
  } catch (error) {
    for (const { service } of added) await purgeService(core.tenants, caller.organization.id, service.id);
    throw error;
  }
  revokeInBackground(core, plan.endedConnections);
  for (const followUp of plan.followUps)
    await followUp().catch((error: unknown) =>
      plan.warnings.add(`It was applied, but a step after that failed: ${messageOf(error)}`),
    );
}
