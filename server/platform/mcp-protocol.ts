// What both sides of the gateway need to know about MCP's revisions.

export const currentRevision = "2026-07-28";
/** Those with an `initialize` handshake, newest first. */
export const handshakeRevisions = ["2025-11-25", "2025-06-18", "2025-03-26"] as const;

export const metaKeys = {
  protocolVersion: "io.modelcontextprotocol/protocolVersion",
  clientCapabilities: "io.modelcontextprotocol/clientCapabilities",
  clientInfo: "io.modelcontextprotocol/clientInfo",
  serverInfo: "io.modelcontextprotocol/serverInfo",
  logLevel: "io.modelcontextprotocol/logLevel",
} as const;

export const rpcErrorCodes = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  headerMismatch: -32020,
};
