import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { isConnectorKind } from "@/server/providers/connectors/kinds";
import { decideAccess } from "../access/tool-access";
import type { CallTrace } from "../analytics/call-trace";
import { whyNotCallable } from "../catalog/availability";
import type { CatalogTool } from "../catalog/catalog";
import { catalogOf, requireTool } from "../catalog/lookup";
import { chooseConnection, type ChosenConnection } from "../connections/choose-connection";
import { takeConfirmFlag, type Consent } from "../consent/confirmation";
import { fillDefaults, withDefaultsNamed, type SkippedDefault } from "../defaults/fill-defaults";
import type { OperationContext } from "../operations/operation";
import { pausesOf, requireUnpaused } from "../pauses/pauses";
import type { AppliedPolicy } from "../policies/enforce";
import { applyPolicies } from "../policies/guarded-tool";
import type { Shaping } from "../results/shape-answer";

export interface ToolCall extends Shaping {
  toolName: string;
  args: JsonObject;
  connectionId?: string;
  requestId?: string;
  sessionId?: string;
  confirmToken?: string;
  timeoutSeconds?: number;
}

/** A call that the rules allow, as it would go upstream. It may still need someone's consent. */
export interface JudgedCall {
  /** With the effect of this one call. */
  tool: CatalogTool;
  connection: ChosenConnection;
  args: JsonObject;
  defaultsApplied: string[];
  defaultsSkipped?: SkippedDefault[];
  policiesApplied: AppliedPolicy[];
  timeoutSeconds: number;
  consent: Consent;
}

/** The tool, if the caller may use it. */
export async function admitTool(context: OperationContext, toolName: string, trace: CallTrace): Promise<CatalogTool> {
  const { caller } = context;
  const catalog = await catalogOf(context);
  const tool = requireTool(catalog, caller, toolName);
  const { service } = tool;
  const verdict = decideAccess(caller, service, tool);
  trace.describe({ service: service.name, effect: tool.effect, rule: verdict.rule });
  if (verdict.group) trace.note({ group: verdict.group });
  trace.hide(service.link.secrets);
  if (!verdict.allowed || !tool.isOffered) throw await whyNotCallable(catalog, caller, tool, verdict);
  return tool;
}

/** Access, pauses, connection, defaults, policies and schema. Each throws its own refusal, and none stores anything. */
export async function judge(context: OperationContext, call: ToolCall, trace: CallTrace): Promise<JudgedCall> {
  const { core, caller } = context;
  const listed = await admitTool(context, call.toolName, trace);
  const { service } = listed;
  const pauses = await pausesOf(core.tenants, caller.organization.id);
  requireUnpaused(pauses, caller);
  let timeoutSeconds = timeoutOf(listed, call.timeoutSeconds);

  const connection = await chooseConnection(context, listed, call.connectionId);
  trace.describe({ connectionId: connection.id });
  trace.hide(connection.secrets);

  const { args: sent, saysYes } = takeConfirmFlag(listed, call.args);
  const filled = await fillDefaults(context, listed, sent);
  if (filled.applied.length > 0) trace.note({ defaults: filled.applied });
  try {
    const tidied = service.link.upstream.tidy?.(listed, filled.args) ?? filled.args;
    const { args, applied: policiesApplied } = applyPolicies(caller, listed, tidied);
    if (policiesApplied.length > 0) trace.note({ policies: policiesApplied });
    const tool = listed.admitting(args);
    if (tool !== listed) trace.describe({ effect: tool.effect });
    requireUnpaused(pauses, caller, connection.id, tool.effect);
    listed.checkArguments(args);
    // A connector's tools also take it among their arguments.
    if (typeof args.timeout_seconds === "number" && call.timeoutSeconds === undefined && isConnectorKind(service.kind))
      timeoutSeconds = timeoutOf(listed, args.timeout_seconds);
    const { applied: defaultsApplied, skipped: defaultsSkipped } = filled;
    const consent = { token: call.confirmToken, saysYes };
    return { tool, connection, args, defaultsApplied, defaultsSkipped, policiesApplied, timeoutSeconds, consent };
  } catch (error) {
    throw withDefaultsNamed(error, filled);
  }
}

function timeoutOf({ name, settings, binding }: CatalogTool, asked: number | undefined): number {
  const most = settings.timeout_seconds;
  if (most !== undefined && asked !== undefined && asked > most)
    throw invalidArgument("timeout_seconds", `must be at most ${most}, the limit that an admin set for \`${name}\``);
  // A built-in tool that is known to be slow has a default of its own.
  const usual = (binding as { timeoutSeconds?: number } | null)?.timeoutSeconds;
  return asked ?? most ?? usual ?? limits.defaultTimeoutSeconds;
}
