import { STATUS_CODES, type IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { WebSocketServer } from "ws";
import type { Core } from "@/server/core/core";
import { protocolVersion, versionHeader } from "@/server/core/networks/protocol";
import { maxFrameBytes } from "@/server/core/networks/wire";
import { digest } from "@/server/platform/crypto/tokens";
import { errorKinds, ToolgateError } from "@/server/platform/errors";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { version } from "@/server/platform/version";
import { noteForwarding } from "../http/sender";
import { siteGuard } from "../http/site-guard";
import { afterWrongKey } from "../http/throttles";

const sockets = new WebSocketServer({ noServer: true, clientTracking: false, maxPayload: maxFrameBytes });

async function admit({ database, tenants, networks }: Core, request: IncomingMessage) {
  const { headers } = request;
  const token = /^bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  const agent = token && (await database.client.networkAgent.findUnique({ where: { tokenHash: digest(token) } }));
  if (!agent) {
    const message = "The gateway knows no data-plane agent with this token. It may have been rotated or revoked.";
    throw afterWrongKey(request, token ?? "", new ToolgateError("UNAUTHENTICATED", message));
  }
  const [, protocol, release = "an unknown version"] =
    /^(\d+) ([\w.+-]{1,50})$/.exec(String(headers[versionHeader])) ?? [];
  if (Number(protocol) !== protocolVersion) {
    const lastRefusal = `A copy that runs ${release} can't work with this gateway, which runs ${version}. Give both one version.`;
    await tenants
      .rows(agent.organizationId)
      .networkAgent.updateMany({ where: { id: agent.id }, data: { lastRefusal } });
    throw new ToolgateError("CONFLICT", lastRefusal);
  }
  if (networks.switchboard.isFull(agent))
    throw new ToolgateError("OVERLOADED", "As many copies of this agent are connected as a replica takes.");
  return agent;
}

/** Opens a data-plane agent's link, or says over HTTP why not. */
export async function acceptAgent(core: Core, request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
  try {
    noteForwarding(core.trustedProxies, request);
    siteGuard(core.publicUrl).checkOrigin(request);
    const agent = await admit(core, request);
    sockets.handleUpgrade(request, socket, head, (opened) => core.networks.switchboard.accept(opened, agent));
  } catch (thrown) {
    const error = toToolgateError(thrown);
    const [{ status }, body] = [errorKinds[error.code], JSON.stringify({ error })];
    const headers = `connection: close\r\ncontent-type: application/json\r\ncontent-length: ${Buffer.byteLength(body)}`;
    socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${body}`, () => socket.destroy());
  }
}
