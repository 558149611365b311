import type { IncomingHttpHeaders } from "node:http";
import type { Json } from "@/server/platform/json";
import type { Diagnosis } from "../../http-failure";
import { askedWait, waitInWords } from "../../retry-wait";
import { textAt } from "../shape";

/** OpenAI's `error` object, from an HTTP reply or a Realtime event. A 429 is as often about money as about speed. */
export function diagnoseOpenAi(error: Json | undefined, status: number, headers: IncomingHttpHeaders): Diagnosis {
  const [type = "", code = "", says] = ["type", "code", "message"].map((name) => textAt(error, name));
  const missing = /Missing scopes: ([\w.]*\w(?:, [\w.]*\w)*)/.exec(says ?? "")?.[1];
  if (missing) return { kind: "scope", says, missingScopes: missing.split(", ") };
  // Its words here quote part of the key.
  if (status === 401 || code === "invalid_api_key") return { kind: "credential" };
  if (type === "insufficient_quota" || /^(insufficient_quota|billing_)/.test(code)) return { kind: "plan_limit", says };
  // One request over the whole allowance for a minute never passes.
  if (says?.startsWith("Request too large")) return { kind: "caller", says };
  if (status === 429 || code === "rate_limit_exceeded" || code === "slow_down")
    return { kind: "rate_limit", says, retryAfterSeconds: askedWait(headers) ?? waitInWords(says ?? "") };
  if (status >= 500 || status === 408 || type === "server_error") return { kind: "upstream", says, retryable: true };
  return { kind: status >= 400 || type === "invalid_request_error" ? "caller" : "upstream", says };
}
