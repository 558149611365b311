import { ToolgateError, toolgateErrorIn } from "@/server/platform/errors";
import type { Deadline, OutboundReply } from "@/server/platform/outbound/exchange";
import type { ChatReply, ChatRequest, WireFormat } from "@/server/providers/ai/chat";
import { diagnose, limitFailure, wholeSeconds } from "@/server/providers/http-failure";
import type { Endpoint } from "../models/endpoint";
import { advice, isSuccess, ModelClient } from "../models/model-client";

/** What an endpoint for chat has beyond any model's. */
export interface ChatOptions {
  format: WireFormat;
  maxOutputTokens?: number;
}

const wires = {
  openai: { title: "an OpenAI chat completion", path: "/chat/completions", keyHeader: "authorization" },
  anthropic: { title: "an Anthropic message", path: "/messages", keyHeader: "x-api-key" },
} as const;

/** An organization's model. Its errors say whose fault they are, and hold no secret. */
export class ChatModel {
  readonly secrets: string[];
  private readonly client: ModelClient;

  /** `page` is where it is changed. One that is being tested has none yet. */
  constructor(
    private readonly endpoint: Endpoint,
    private readonly options: ChatOptions,
    private readonly page?: string,
  ) {
    this.secrets = endpoint.apiKey ? [endpoint.apiKey] : [];
    this.client = new ModelClient(endpoint);
  }

  /** Answers only a reply that the model finished. */
  async ask(request: ChatRequest, deadline: Deadline): Promise<ChatReply> {
    const { generate } = await import("@/server/providers/ai/ai-sdk");
    const { client, options } = this;
    const { title, path, keyHeader } = wires[options.format];
    const post = async (body: string, headers: Record<string, string>) => {
      const reply = await client.send(path, { body, headers, deadline }, keyHeader);
      if (!isSuccess(reply)) throw this.failureOf(reply);
      return reply.body.toString();
    };
    const link = { ...options, model: this.endpoint.model, isOpenAi: client.origin === "https://api.openai.com", post };
    const { reply, finishReason } = await generate(link, request).catch((error: unknown) => {
      // The SDK's own errors quote the whole request and reply.
      const message = `The model at ${client.origin} answered something other than ${title}. Check its address and provider.${this.fix}`;
      throw toolgateErrorIn(error) ?? new ToolgateError("UPSTREAM_ERROR", message, { reason: "unreadable_reply" });
    });
    if (finishReason === "length") {
      const message = `The model's answer was cut off by its token limit, so none of it is used. Ask for less, or raise max_output_tokens.${this.fix}`;
      throw new ToolgateError("UPSTREAM_ERROR", message, { reason: "answer_cut" });
    }
    if (finishReason === "content-filter")
      throw new ToolgateError(
        "UPSTREAM_ERROR",
        "The model or its provider's content filter declined to answer. Change what is asked.",
        { reason: "declined" },
        { fault: "caller" },
      );
    return reply;
  }

  close(): void {
    this.client.close();
  }

  private get fix(): string {
    return this.page ? ` An owner can change the model at ${this.page}` : "";
  }

  private failureOf(reply: OutboundReply): ToolgateError {
    const [{ status }, diagnosis] = [reply, diagnose(reply)];
    const answered = `The model at ${this.client.quote(reply)}`;
    const details = { upstream_status: status };
    const { fix } = this;
    switch (diagnosis.kind) {
      case "rate_limit":
      case "plan_limit":
        return limitFailure(answered, diagnosis, details);
      case "credential":
      case "scope": {
        const message = `${answered}: it rejects the organization's key.${fix}`;
        return new ToolgateError("AUTH_EXPIRED", message, { ...details, reason: "rejected", url: this.page });
      }
      case "caller": {
        const message = `${answered}. ${advice[status] ?? "It won't take this request, which may be too long for it."}${fix}`;
        return new ToolgateError("UPSTREAM_ERROR", message, details, { fault: "caller" });
      }
      case "upstream": {
        const { retryable, retryAfterSeconds } = diagnosis;
        const message = `${answered}.${retryable ? " This is on its provider's side: retry later." : ` Check its address.${fix}`}`;
        const waiting = { ...details, retry_after_seconds: wholeSeconds(retryAfterSeconds) };
        return new ToolgateError("UPSTREAM_ERROR", message, waiting, { retryable });
      }
    }
  }
}
