import { z } from "zod";
import type { ModelEndpoint } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { wireFormats, type WireFormat } from "@/server/providers/ai/chat";
import { requireAction } from "../access/actions";
import type { Caller } from "../identity/caller";
import {
  describeEndpoint,
  draftEndpoint,
  endpointFields,
  endpointShape,
  findEndpoint,
  removeEndpoint,
  replaceEndpoint,
  sealEndpoint,
  testDraft,
} from "../models/endpoint";
import { defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import type { Topic } from "../tenancy/tenants";
import { aiCapsShape, describeAiCaps } from "./cap-usage";
import { ChatModel, type ChatOptions } from "./chat-model";
import { loadUsesInternalTools } from "./internal-tools";
import { aiLimits } from "./limits";
import { modelOf, requireModel } from "./model";

const purpose = "chat";
const managesAi = { scope: "admin", action: "ai:Manage" } as const;
// A tool's readiness is read from the connections' view.
const modelTopics: Topic[] = ["ai", "connections"];

const aiShape = z.object({
  model: endpointShape
    .extend({ provider: z.enum(wireFormats), max_output_tokens: z.int().nullable(), saved_at: z.string() })
    .nullable(),
  use_internal_tools: z.boolean(),
  caps: aiCapsShape,
});

function recorded(row: ModelEndpoint) {
  const { format, maxOutputTokens = null } = JSON.parse(row.options) as ChatOptions;
  return { ...describeEndpoint(row), provider: format, max_output_tokens: maxOutputTokens };
}

async function describeAi(context: OperationContext): Promise<z.output<typeof aiShape>> {
  const row = await findEndpoint(context.rows, purpose);
  return {
    model: row && { ...recorded(row), saved_at: row.savedAt.toISOString() },
    use_internal_tools: await loadUsesInternalTools(context.rows),
    caps: await describeAiCaps(context),
  };
}

const getAiSettings = defineOperation({
  name: "get_ai_settings",
  description: "Read the model that the AI tools and instructions mode use, and what may go into its prompts.",
  route: "GET /ai",
  input: z.strictObject({}),
  output: aiShape,
  ...managesAi,
  annotations: reads,
  run: describeAi,
});

const getAiStatus = defineOperation({
  name: "get_ai_status",
  description: "Whether instructions mode has a model, and may show it internal tools.",
  input: z.strictObject({}),
  output: z.object({ has_model: z.boolean(), use_internal_tools: z.boolean() }),
  scope: null,
  action: null,
  annotations: reads,
  run: async (context) => ({
    has_model: (await modelOf(context)) !== undefined,
    use_internal_tools: await loadUsesInternalTools(context.rows),
  }),
});

const seesPrompts = ["analytics:ReadLogPayload", "analytics:Users", "services:Read"] as const;

/** The endpoint is sent what any member's tools define and answer, and it picks their runs' calls. */
function requireMaySeePrompts(caller: Caller): void {
  for (const action of seesPrompts) requireAction(caller, action);
  if (!caller.key?.allowedServices && !caller.key?.allowedTools) return;
  const message =
    "A key that is limited to some tools can't decide what the model gets of the others. Use the dashboard.";
  throw new ToolgateError("PERMISSION_DENIED", message, { rule: "key" });
}

async function probe({ origin }: OperationContext, model: ChatModel): Promise<void> {
  const messages = [{ role: "user" as const, text: "Answer with the word OK." }];
  const deadline = deadlineIn(aiLimits.testSeconds, origin.signal);
  await model.ask({ system: "This is a test of the connection.", messages }, deadline);
}

/** People leave out the format, and paste Anthropic's base without its version. */
function readAddress(text: string, given: WireFormat | undefined, stored: ModelEndpoint | null) {
  const url = URL.parse(text);
  const isAnthropic = url?.hostname === "api.anthropic.com" || /\/messages\/*$/.test(url?.pathname ?? "");
  const format = given ?? (stored?.url === text ? recorded(stored).provider : isAnthropic ? "anthropic" : "openai");
  if (url?.pathname === "/" && format === "anthropic") url.pathname = "/v1";
  return { format, url: url?.href ?? text };
}

const setAiModel = defineOperation({
  name: "set_ai_model",
  description:
    "Set the model of the AI tools and instructions mode: an OpenAI-compatible or Anthropic endpoint. " +
    "It is tested before it is saved. It is sent every member's prompts, and the results that their runs read, " +
    "so this also needs analytics:ReadLogPayload, analytics:Users and services:Read.",
  route: "PUT /ai/model",
  input: z.strictObject({
    provider: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(z.enum(wireFormats))
      .optional()
      .describe("Whose API it speaks. The default is openai, unless the address is Anthropic's."),
    ...endpointFields,
    max_output_tokens: z.int().min(16).max(1_000_000).nullish().describe("For one answer. The default is the model's."),
  }),
  output: aiShape,
  ...managesAi,
  annotations: { ...overwrites, openWorldHint: true },
  async run(context, input) {
    const { core, caller } = context;
    requireMaySeePrompts(caller);
    const { format, url } = readAddress(input.url, input.provider, await findEndpoint(context.rows, purpose));
    const endpoint = await draftEndpoint(context, purpose, { ...input, url });
    const options: ChatOptions = { format, maxOutputTokens: input.max_output_tokens ?? undefined };
    const draft = new ChatModel(endpoint, options);
    await testDraft("model", draft, probe(context, draft));
    const sealed = sealEndpoint(core.keyring, caller.organization.id, endpoint);
    await context.change(modelTopics, async ({ rows, record }) => {
      const data = { ...sealed, options: JSON.stringify(options), fingerprint: "" };
      record({ type: "ai_settings", targetId: "model", ...(await replaceEndpoint(rows, data, input, recorded)) });
    });
    return describeAi(context);
  },
});

const testAiModel = defineOperation({
  name: "test_ai_model",
  description: "Have the saved model answer one short prompt. If it can't, the error says why.",
  route: "POST /ai/model/test",
  input: z.strictObject({}),
  output: z.object({ duration_ms: z.int() }),
  ...managesAi,
  annotations: { ...overwrites, destructiveHint: false, openWorldHint: true },
  async run(context) {
    const [model, startedMs] = [await requireModel(context), performance.now()];
    await probe(context, model);
    return { duration_ms: Math.round(performance.now() - startedMs) };
  },
});

const deleteAiModel = defineOperation({
  name: "delete_ai_model",
  description: "Delete the model's endpoint and key. The AI tools and instructions mode stop until another is set.",
  route: "DELETE /ai/model",
  input: z.strictObject({}),
  output: aiShape,
  ...managesAi,
  annotations: overwrites,
  async run(context) {
    await context.change(modelTopics, async ({ rows, record }) => {
      const before = await removeEndpoint(rows, purpose);
      if (before) record({ type: "ai_settings", targetId: "model", before: recorded(before) });
    });
    return describeAi(context);
  },
});

const updateAiSettings = defineOperation({
  name: "update_ai_settings",
  description:
    "Let the tools of services that the organization added go into the model's prompts, or keep them out. " +
    "Letting them in needs the same actions as set_ai_model.",
  route: "PATCH /ai",
  input: z.strictObject({
    use_internal_tools: z.boolean().describe("False: workflows show the model only built-in tools and their results."),
  }),
  output: aiShape,
  ...managesAi,
  annotations: overwrites,
  async run(context, after) {
    if (after.use_internal_tools) requireMaySeePrompts(context.caller);
    const organizationId = context.caller.organization.id;
    await context.change(["ai"], async ({ rows, record }) => {
      const before = { use_internal_tools: await loadUsesInternalTools(rows) };
      if (before.use_internal_tools === after.use_internal_tools) return;
      const update = { usesInternalTools: after.use_internal_tools };
      await rows.aiSettings.upsert({ where: { organizationId }, create: { organizationId, ...update }, update });
      record({ type: "ai_settings", targetId: "internal_tools", before, after });
    });
    return describeAi(context);
  },
});

export const aiOperations = [
  getAiSettings,
  getAiStatus,
  updateAiSettings,
  setAiModel,
  testAiModel,
  deleteAiModel,
] as const;
