import pLimit from "p-limit";
import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { findRefusal } from "../access/actions";
import { aiPageOf, isAiService } from "../ai/ai-service";
import type { CatalogService } from "../catalog/catalog";
import { isConnector } from "../connectors/connector-source";
import { lineField, pageFields, pageOf, pageSummary, serviceNameField, summarizePage } from "../operations/fields";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { connectionNotFound } from "./auth-errors";
import { connectionsOf, nameOf, needsReconnect } from "./connection-access";
import { topicOf, viewOf, type SavedConnection } from "./connection-view";
import { probeNameOf, runProbe } from "./probe";
import { servicesOf } from "./reach";
import { connectUrl } from "./readiness";
import { checkStatuses, type CheckStatus } from "./shapes";

const [concurrentProbes, probeSeconds] = [3, 30];

const checkRow = z.object({
  service: z.string(),
  connection_id: z.string().nullable(),
  name: z.string().optional(),
  connected_as: z.string().optional(),
  status: z.enum(checkStatuses),
  message: z.string(),
  probe: z.string().optional().describe("The read that was tried."),
  missing_scopes: z.array(z.string()).optional(),
  retry_after_seconds: z.number().optional(),
  configuration_url: z.string().optional(),
  checked_at: z.string(),
});
type CheckRow = z.output<typeof checkRow>;

function statusOf({ code, details, retryable }: ToolgateError): CheckStatus {
  if (details.reason === "missing_scope") return "insufficient_permissions";
  if (code === "AUTH_EXPIRED" || code === "AUTH_REQUIRED") return "reauth_required";
  if (code === "PERMISSION_DENIED" || code === "POLICY_VIOLATION") return "permission_denied";
  if (code === "UPSTREAM_RATE_LIMITED" || code === "UPSTREAM_PLAN_LIMIT") return "rate_limited";
  if (details.upstream_status === 403) return "insufficient_permissions";
  const isDown = retryable || code === "PAUSED" || Number(details.upstream_status) >= 500;
  return isDown ? "temporarily_unavailable" : "verification_failed";
}

async function judgeOne(context: OperationContext, service: CatalogService, saved?: SavedConnection) {
  const probe = probeNameOf(service);
  const notConnected = {
    status: "not_connected",
    message: `You have no connection to \`${service.name}\`.`,
    configuration_url: connectUrl(context.core.publicUrl, service.name),
  } as const;
  // Only a built-in service can be known to need none, and a connector's address may hold its login.
  if (!saved && service.kind !== "builtin" && !isConnector(service)) return notConnected;
  // With no probe to say otherwise, what a call has found stands.
  if (!probe && saved && needsReconnect(saved))
    return {
      status: "reauth_required",
      message:
        "The service refused it on a call. No read of this service is known to be harmless, so nothing was sent.",
      configuration_url: connectUrl(context.core.publicUrl, service.name, saved.id),
    } as const;
  if (!probe)
    return {
      status: "unsupported",
      message: "No read of this service is known to be harmless, so nothing was sent.",
    } as const;
  try {
    const connected_as = await runProbe(context, service, saved, deadlineIn(probeSeconds, context.origin.signal));
    return {
      status: "verified",
      message: "A test read succeeded. Other tools may need more permissions.",
      probe,
      connected_as,
    } as const;
  } catch (thrown) {
    const error = toToolgateError(thrown);
    if (!saved && error.code === "AUTH_REQUIRED")
      return isAiService(service)
        ? { ...notConnected, message: error.message, configuration_url: aiPageOf(context.core) }
        : notConnected;
    const { url, missing_scopes, retry_after_seconds } = error.details as Partial<CheckRow> & { url?: string };
    // The upstream's body is not passed on.
    const message = error.message.replace(" Its answer is in details.upstream_body.", "");
    return { status: statusOf(error), message, probe, missing_scopes, retry_after_seconds, configuration_url: url };
  }
}

/** Probes as the caller, and keeps the outcome with the connection. */
export async function checkOne(
  context: OperationContext,
  service: CatalogService,
  saved?: SavedConnection,
): Promise<CheckRow> {
  const found: Pick<CheckRow, "status" | "message" | "connected_as"> = await judgeOne(context, service, saved);
  const checkedAt = new Date();
  const connectedAs = found.connected_as ?? saved?.connectedAs ?? null;
  // A denial is about this caller, and a cancellation about nothing.
  if (saved && found.status !== "permission_denied" && !context.origin.signal?.aborted) {
    const { id, organizationId, revision } = saved;
    const data = { status: found.status, checkedAt, connectedAs };
    const showsInSearch =
      connectedAs !== saved.connectedAs || needsReconnect({ ...saved, ...data }) !== needsReconnect(saved);
    await context.core.tenants.change(organizationId, showsInSearch ? [topicOf(saved)] : [], (rows) =>
      rows.connection.updateMany({ where: { id, revision }, data }),
    );
  }
  return {
    service: service.name,
    connection_id: saved?.id ?? null,
    name: saved && nameOf({ ...saved, connectedAs }),
    ...found,
    connected_as: connectedAs ?? undefined,
    checked_at: checkedAt.toISOString(),
  };
}

export const checkConnection = defineOperation({
  name: "check_connection",
  group: "core",
  description:
    "Test connections with a harmless read at their provider: all of yours, one service's, or one. " +
    "`verified` means that this read worked, not that every tool will.",
  route: "POST /connections/check",
  input: z.strictObject({
    service: serviceNameField.default(""),
    connection_id: lineField(100).toLowerCase().default(""),
    ...pageFields(10, 20),
  }),
  output: z.object({ connections: z.array(checkRow), ...pageSummary }),
  scope: "tasks:create",
  action: null,
  annotations: { ...reads, openWorldHint: true },
  async run(context, input) {
    const { caller } = context;
    const refusal = findRefusal(caller, { scope: "integrations:read", action: null });
    if (refusal) throw refusal;
    const view = await viewOf(context);
    const services = await servicesOf(context, view, input.service);
    const named = input.service ? services[0] : undefined;
    const held = services
      .flatMap((service) => connectionsOf(view, caller, service).map((saved) => ({ service, saved })))
      .filter(({ saved }) => [saved.id, ""].includes(input.connection_id));
    if (input.connection_id && held.length === 0) throw connectionNotFound(input.connection_id, named?.name);
    const wanted = named && held.length === 0 ? [{ service: named, saved: undefined }] : held;
    const connections = await pLimit(concurrentProbes).map(
      pageOf<{ service: CatalogService; saved?: SavedConnection }>(wanted, input),
      ({ service, saved }) => checkOne(context, service, saved),
    );
    return { connections, ...summarizePage(wanted.length, input) };
  },
});
