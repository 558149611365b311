import type { IncomingMessage } from "node:http";
import type { Core } from "@/server/core/core";
import { sessionTokenIn } from "../dashboard/session-cookie";
import { isMcpPath } from "../oauth/addresses";
import { keyIn } from "./identify";
import { isRestPath, isScimPath } from "./paths";

/** The key or session that the request's route will go by, however it is spelled and whatever else is sent. */
export function credentialOf(core: Core, request: IncomingMessage): string | undefined {
  const [path = "/"] = (request.url ?? "/").split("?", 1);
  const takesKeys = isMcpPath(path) || isRestPath(path) || isScimPath(path);
  return takesKeys ? keyIn(request) : sessionTokenIn(core, request.headers.cookie);
}
