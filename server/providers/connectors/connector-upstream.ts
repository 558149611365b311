import type { JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { deadlineIn, overloaded, type Deadline } from "@/server/platform/outbound/exchange";
import { refusal } from "../http/access-policy";
import { within } from "../mcp/waiting";
import { parseArguments, requireCurrent, trimArguments } from "../own-tools";
import type { ToolDefinition, Upstream } from "../provider";
import { parseAddress, serversOf, tidyAddress } from "./address";
import type { Connector, ConnectorTool, DataPolicy } from "./connector";
import { offeredTools, rowLimitsOf, runnableTools } from "./definitions";
import { explainFailure } from "./failures";
import { connectorKinds, type ConnectorKind } from "./kinds";
import { loadConnector, loadedConnector } from "./load-connector";
import { LazySite, type SiteSettings } from "./open-site";

/** The one engine that runs every connector. Before its kind is loaded, `tidy` and `admit` leave all to `call`. */
export function connectorUpstream(kind: ConnectorKind, settings: SiteSettings): Upstream {
  const { title } = connectorKinds[kind];
  const { policy } = settings;
  const site = new LazySite(kind, settings);
  let tools: Map<string, ConnectorTool<unknown>> | undefined;
  let peer: string | undefined;

  function toolFor(connector: Connector, approved: ToolDefinition) {
    const tool = (tools ??= runnableTools(kind, connector, policy)).get(approved.sourceName);
    if (!tool && connector.tools.some(({ action }) => action === approved.sourceName))
      throw refusal("The service's access policy allows no writes.", { sent: false });
    return requireCurrent(tool, approved);
  }

  function admit(tool: ConnectorTool<unknown>, sent: JsonObject) {
    const { max_rows, timeout_seconds, ...args } = parseArguments(tool, sent);
    tool.admit?.(args, policy);
    const maxRows = (max_rows as number | undefined) ?? rowLimitsOf(tool, policy).usual;
    return { args, maxRows, seconds: timeout_seconds as number | undefined };
  }

  return {
    listTools: async () => ({ title, tools: offeredTools(kind, await loadConnector(kind), policy), warnings: [] }),

    tidy(approved, args) {
      const connector = loadedConnector(kind);
      return connector ? trimArguments(toolFor(connector, approved), args) : args;
    },

    admit(approved, args) {
      const connector = loadedConnector(kind);
      if (connector) admit(toolFor(connector, approved), args);
      return undefined;
    },

    async call(approved, sent, outer) {
      const connector = loadedConnector(kind) ?? (await loadConnector(kind));
      const tool = toolFor(connector, approved);
      const { args, maxRows, seconds } = admit(tool, sent);
      const deadline = sooner(outer, seconds);
      peer ??= `${title} at ${serversOf(kind, parseAddress(tidyAddress(kind, settings.address))).join(", ")}`;
      if (site.users >= limits.callsInFlightPerService) throw overloaded(peer);
      let hasStarted = false;
      try {
        const opening = site.acquire(connector);
        // `within` throws at once for a call that is already cancelled.
        opening.catch(() => undefined);
        const client = await within(deadline, peer, false, opening);
        const running = tool.run(client, args, { maxRows, deadline });
        running.catch(() => undefined);
        hasStarted = true;
        const { cut, ...output } = await within(deadline, peer, true, running);
        return cut ? { ...output, rowCut: { ...cut, hint: cut.hint ?? adviceOnCut(tool, policy, maxRows) } } : output;
      } catch (error) {
        throw explainFailure(error, connector, peer, hasStarted);
      } finally {
        site.release();
      }
    },

    close: () => site.retire(),
  };
}

function sooner(deadline: Deadline, seconds: number | undefined): Deadline {
  return seconds !== undefined && seconds < deadline.seconds ? deadlineIn(seconds, deadline.signal) : deadline;
}

function adviceOnCut(tool: ConnectorTool<unknown>, policy: DataPolicy, maxRows: number): string {
  const { most } = rowLimitsOf(tool, policy);
  if (tool.rows && maxRows < most) return `Narrow the request, or raise max_rows (up to ${most}).`;
  const whose = most === policy.max_rows ? "the service's access policy" : "this tool";
  return `Narrow the request, or read it in parts: ${whose} allows no more than ${maxRows} at once.`;
}
