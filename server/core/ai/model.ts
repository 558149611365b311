import { ToolgateError } from "@/server/platform/errors";
import type { Core } from "../core";
import { findEndpoint, openEndpoint } from "../models/endpoint";
import type { OperationContext } from "../operations/operation";
import { aiPageOf } from "./ai-service";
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
    "Your organization has set no model, which the AI tools and instructions mode need. An admin can configure an " +
    `OpenAI-compatible or Anthropic endpoint, model and key with PUT /api/v1/ai/model, or at ${url}`;
  return new ToolgateError("AUTH_REQUIRED", message, { reason: "no_model", url, sent: false });
}

export async function whyNoModel(context: Asker): Promise<ToolgateError | undefined> {
  return (await modelOf(context)) ? undefined : noModel(context.core);
}

export async function requireModel(context: Asker): Promise<ChatModel> {
  const model = await modelOf(context);
  if (!model) throw noModel(context.core);
  return model;
}
