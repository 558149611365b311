import { ToolgateError } from "@/server/platform/errors";
import { ExactNumber, isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { currentRevision, handshakeRevisions, metaKeys, rpcErrorCodes } from "@/server/platform/mcp-protocol";
import { deadlineIn, type Deadline } from "@/server/platform/outbound/exchange";
import { implementation } from "@/server/platform/version";
import type { OnProgress } from "../provider";
import type { Connection, Routing } from "./connection";
import { resultOf, type RpcResponse } from "./rpc-response";

export interface RequestOptions {
  routing?: Routing;
  onProgress?: OnProgress;
  /** More for the request's `_meta`. */
  meta?: JsonObject;
}

const jsonrpc = "2.0";
const currentMeta = {
  [metaKeys.protocolVersion]: currentRevision,
  [metaKeys.clientCapabilities]: {},
  [metaKeys.clientInfo]: implementation,
};
const abandonedCodes = new Set(["UPSTREAM_TIMEOUT", "CANCELLED", "PAUSED", "SHUTTING_DOWN"]);

/** MCP over one connection, in either era. `discover` or `initialize` opens it. */
export class Session {
  announcesChanges = false;
  /** What the server says of itself. */
  serverInfo: JsonObject = {};
  onListChanged: (() => void) | undefined;
  private isCurrent = false;
  private isOpen = false;
  private lastId = 0;
  private readonly progressTakers = new Map<Json | undefined, OnProgress>();

  constructor(readonly connection: Connection) {
    connection.onMessage = (message) => this.receive(message);
  }

  /** Answers whether the server speaks the current revision. */
  async discover(deadline: Deadline): Promise<boolean> {
    this.isCurrent = true;
    this.connection.useRevision?.(currentRevision);
    const found = await this.ask("server/discover", {}, deadline).catch((error: unknown): JsonObject => {
      if (isRefusal(error)) return {};
      throw error;
    });
    this.isCurrent = Array.isArray(found.supportedVersions) && found.supportedVersions.includes(currentRevision);
    const { capabilities, serverInfo, _meta } = found;
    if (this.isCurrent) this.openWith(capabilities, (isJsonObject(_meta) && _meta[metaKeys.serverInfo]) || serverInfo);
    return this.isCurrent;
  }

  async initialize(deadline: Deadline): Promise<void> {
    const offer = { protocolVersion: handshakeRevisions[0], capabilities: {}, clientInfo: implementation };
    const { protocolVersion, capabilities, serverInfo } = await this.ask("initialize", offer, deadline);
    if (typeof protocolVersion !== "string")
      throw new ToolgateError("UPSTREAM_ERROR", "The server answered `initialize` with no MCP revision.");
    this.connection.useRevision?.(protocolVersion);
    await this.connection.send({ jsonrpc, method: "notifications/initialized" }, deadline);
    this.openWith(capabilities, serverInfo);
  }

  async request(
    method: string,
    params: JsonObject,
    deadline: Deadline,
    options?: RequestOptions,
  ): Promise<RpcResponse> {
    const id = ++this.lastId;
    let _meta: JsonObject | undefined = this.isCurrent ? currentMeta : undefined;
    if (options?.meta) _meta = { ..._meta, ...options.meta };
    if (deadline.trace) _meta = { ..._meta, ...deadline.trace };
    if (options?.onProgress) {
      _meta = { ..._meta, progressToken: id };
      this.progressTakers.set(id, options.onProgress);
    }
    try {
      const message = { jsonrpc, id, method, params: _meta ? { ...params, _meta } : params };
      return await this.connection.request(message, deadline, options?.routing);
    } catch (error) {
      if (error instanceof ToolgateError && abandonedCodes.has(error.code) && error.details.sent)
        this.cancel(id, error);
      throw error;
    } finally {
      if (options?.onProgress) this.progressTakers.delete(id);
    }
  }

  /** Hears list changes for as long as it can. Answers whether to try again. */
  async listen(deadline: Deadline): Promise<boolean> {
    if (!this.isCurrent) return this.connection.listen(deadline);
    return this.ask("subscriptions/listen", { notifications: { toolsListChanged: true } }, deadline).then(
      () => true,
      (error: unknown) => !isRefusal(error) || (error as ToolgateError).retryable,
    );
  }

  private async ask(method: string, params: JsonObject, deadline: Deadline): Promise<JsonObject> {
    return resultOf(await this.request(method, params, deadline));
  }

  private openWith(capabilities: Json | undefined, serverInfo: Json | undefined): void {
    if (isJsonObject(serverInfo)) this.serverInfo = serverInfo;
    const tools = isJsonObject(capabilities) ? capabilities.tools : undefined;
    this.announcesChanges = isJsonObject(tools) && tools.listChanged === true;
    this.isOpen = true;
  }

  private cancel(requestId: number, { code }: ToolgateError): void {
    if (!this.isOpen || (this.isCurrent && this.connection.canHangUp)) return;
    const reason = code === "UPSTREAM_TIMEOUT" ? "The call timed out." : "The caller has gone.";
    this.tell({ jsonrpc, method: "notifications/cancelled", params: { requestId, reason } });
  }

  private receive({ id, method, params }: JsonObject): void {
    if (id !== undefined) {
      // A 2025 server may ask something in mid-call and wait for the answer. We offer only `ping`.
      const error = { code: rpcErrorCodes.methodNotFound, message: "Toolgate does not offer this method." };
      this.tell(method === "ping" ? { jsonrpc, id, result: {} } : { jsonrpc, id, error });
    } else if (method === "notifications/tools/list_changed") {
      this.onListChanged?.();
    } else if (method === "notifications/progress" && isJsonObject(params)) {
      const [progress, total] = [numberOf(params.progress), numberOf(params.total)];
      const message = typeof params.message === "string" ? params.message : undefined;
      if (progress !== undefined) this.progressTakers.get(params.progressToken)?.({ progress, total, message });
    }
  }

  /** Nobody waits for it. If it is lost, the call that it is about fails or has failed. */
  private tell(message: JsonObject): void {
    this.connection.send(message, deadlineIn(limits.handshakeSeconds)).catch(() => undefined);
  }
}

/** The server answered, and said no. */
export function isRefusal(error: unknown): boolean {
  return error instanceof ToolgateError && ("upstream_error" in error.details || "upstream_status" in error.details);
}

function numberOf(value: Json | undefined): number | undefined {
  const number = value instanceof ExactNumber ? Number(value.text) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}
