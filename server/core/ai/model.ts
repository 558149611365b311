import { ToolgateError } from "@/server/platform/errors";
import { decideAccess, explainVerdict } from "../access/tool-access";
import { catalogOf } from "../catalog/lookup";
import type { Core } from "../core";
import { findEndpoint, openEndpoint } from "../models/endpoint";
import type { OperationContext } from "../operations/operation";
import { aiPageOf, isAiService } from "./ai-service";
import { ChatModel, type ChatOptions } from "./chat-model";

type Asker = Pick<OperationContext, "core" | "caller">;

/** A model that a change replaces is simply dropped, as calls may still be using it. */
export function modelOf({ core, caller }: Asker): Promise<ChatModel | undefined> {
  return core.tenants.cached(caller.organization.id, "ai", "model", async (rows) => {
    const row = await findEndpoint(rows, "chat");
    if (!row) return undefined;
    return new ChatModel(openEndpoint(core.keyring, row), JSON.parse(row.options) as ChatOptions, aiPageOf(core));
  });
}

function noModel(core: Core): ToolgateError {
  const url = aiPageOf(core);
  const message =
    "Your organization has set no model, which the AI tools and instructions mode need. An owner can configure an " +
    `OpenAI-compatible or Anthropic endpoint, model and key with PUT /api/v1/ai/model, or at ${url}`;
  return new ToolgateError("AUTH_REQUIRED", message, { reason: "no_model", url, sent: false });
}

/**
 * For instructions mode. It follows the member's access to the service `ai`, so that one rule says who may spend the
 * key. A key's limits are for the run's steps.
 */
export async function whyNoModel(context: OperationContext): Promise<ToolgateError | undefined> {
  const { organization, groups, member } = context.caller;
  const service = (await catalogOf(context)).services.get("ai");
  const verdict = service && isAiService(service) && decideAccess({ organization, groups, member }, service);
  if (verdict && !verdict.allowed) {
    const message = `Instructions mode needs access to the service \`ai\`, and you have none: ${explainVerdict(verdict)}. An admin can change that.`;
    return new ToolgateError("PERMISSION_DENIED", message, { rule: verdict.rule, group: verdict.group });
  }
  return (await modelOf(context)) ? undefined : noModel(context.core);
}

export async function requireModel(context: Asker): Promise<ChatModel> {
  const model = await modelOf(context);
  if (!model) throw noModel(context.core);
  return model;
}
