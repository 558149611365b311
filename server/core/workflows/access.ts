import { LRUCache } from "lru-cache";
import { ToolgateError } from "@/server/platform/errors";
import { megabyte } from "@/server/platform/limits";
import { findRefusal } from "../access/actions";
import type { Core } from "../core";
import type { Caller } from "../identity/caller";
import type { OperationContext } from "../operations/operation";
import type { Topic } from "../tenancy/tenants";
import { workflowOfRow } from "./store";
import type { Step, Workflow } from "./workflow";

/** Each includes those before it. To manage is to edit and delete; only the author shares and schedules. */
export const accessLevels = ["run", "manage", "author"] as const;
export type Access = (typeof accessLevels)[number];

type Placed = Pick<Workflow, "organizationId" | "ownerId"> & { visibility: string };

export const topicOf = (id: string): Topic => `workflows/${id}`;

/** Managing workflows opens none: it applies to those that are shared. */
export function decideWorkflowAccess(caller: Caller, workflow: Placed): Access | undefined {
  if (workflow.organizationId !== caller.organization.id) return workflow.visibility === "public" ? "run" : undefined;
  if (workflow.ownerId === caller.member.id) return "author";
  if (workflow.visibility === "private") return undefined;
  return findRefusal(caller, { scope: "admin", action: "workflows:Manage" }) ? "run" : "manage";
}

export function workflowNotFound(id: string): ToolgateError {
  const message = `No workflow that you can see has the id \`${id}\`. Call list_workflows for the ids.`;
  return new ToolgateError("NOT_FOUND", message);
}

export function requireAccess(caller: Caller, workflow: Placed & { id: string }, needed: Access): void {
  const access = decideWorkflowAccess(caller, workflow);
  if (!access) throw workflowNotFound(workflow.id);
  if (accessLevels.indexOf(access) >= accessLevels.indexOf(needed)) return;
  const message =
    workflow.organizationId !== caller.organization.id
      ? "That workflow belongs to another organization, so you can only read and run it. Create a copy to change it."
      : needed === "author"
        ? "Only its author can share or schedule that workflow, since a schedule uses their credentials. Ask them."
        : "Only its author or an admin can change that workflow. Ask them, or create a copy.";
  throw new ToolgateError("PERMISSION_DENIED", message, { reason: "workflow_access", access, required_access: needed });
}

// A definition may take a megabyte, so the organization's cache holds only a token for it.
const definitions = new LRUCache<object, Workflow>({ maxSize: 32 * megabyte });

/** A miss rejects, so that no made-up id stays in the cache. */
export async function loadWorkflow({ tenants, keyring }: Core, organizationId: string, id: string): Promise<Workflow> {
  async function read(token: object): Promise<Workflow> {
    const row = await tenants.rows(organizationId).workflow.findUnique({ where: { id } });
    if (!row) throw workflowNotFound(id);
    const workflow = workflowOfRow(keyring, row);
    definitions.set(token, workflow, { size: row.sealedDefinition.length + 2000 });
    return workflow;
  }
  const token = await tenants.cached(organizationId, "workflows", id, async () => {
    const made = {};
    await read(made);
    return made;
  });
  return definitions.get(token) ?? read(token);
}

/** Without the connections that mean nothing to this caller: another member's own, and another organization's. */
export function asSeenBy({ organization, member }: Caller, workflow: Workflow): Workflow {
  const { plan } = workflow;
  const isForeign = ({ connectionId, connectionOwnerId = member.id }: Step) =>
    connectionId !== undefined && (workflow.organizationId !== organization.id || connectionOwnerId !== member.id);
  if (plan.mode !== "template" || !plan.steps.some(isForeign)) return workflow;
  const unpinned = { connectionId: undefined, connectionOwnerId: undefined };
  const steps = plan.steps.map((step) => (isForeign(step) ? { ...step, ...unpinned } : step));
  return { ...workflow, plan: { ...plan, steps } };
}

/** One that the caller can't see is as good as missing. */
export async function requireWorkflow(
  { core, caller }: Pick<OperationContext, "core" | "caller">,
  id: string,
  needed: Access = "run",
): Promise<Workflow> {
  const workflow = await loadWorkflow(core, caller.organization.id, id).catch(async (error: unknown) => {
    if (!(error instanceof ToolgateError)) throw error;
    const where = { id, visibility: "public" };
    const published = await core.database.client.workflow.findUnique({ where, select: { organizationId: true } });
    if (!published) throw error;
    return loadWorkflow(core, published.organizationId, id);
  });
  requireAccess(caller, workflow, needed);
  return asSeenBy(caller, workflow);
}
