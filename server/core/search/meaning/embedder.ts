import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import type { Endpoint } from "../../models/endpoint";
import { ModelClient } from "../../models/model-client";
import { meaningLimits } from "../tuning/limits";
import { quantize } from "./vectors";

/** What an endpoint for embeddings has beyond any model's. */
export interface EmbeddingOptions {
  /** What is asked for. */
  dimensions?: number;
  /** What it answered when it was saved. */
  size?: number;
}

export const probeText = "Find a tool";

// Checked by hand, since a schema for each of 50,000 numbers takes longer than parsing them.
const numbers = z.custom<number[]>((value) => Array.isArray(value) && value.length > 0 && value.every(Number.isFinite));
const answer = z.object({ data: z.array(z.object({ index: z.int().nullish(), embedding: numbers })) });

/** Turns texts into vectors, at an OpenAI-compatible endpoint. */
export class Embedder {
  private readonly client: ModelClient;

  constructor(
    endpoint: Endpoint,
    private readonly options: EmbeddingOptions,
    private readonly signal?: AbortSignal,
  ) {
    this.client = new ModelClient(endpoint);
  }

  /** One for each text, in their order. */
  async embed(input: string[], timeoutSeconds: number): Promise<Int8Array[]> {
    const { dimensions, size = dimensions } = this.options;
    const reply = await this.client.post("/embeddings", { input, dimensions }, timeoutSeconds, this.signal);
    const data = answer.safeParse(reply).data?.data;
    if (data?.length !== input.length)
      throw this.unusable("something other than one embedding for each text. Check that it is OpenAI-compatible");
    return data
      .sort((a, b) => (a.index ?? 0) - (b.index ?? 0))
      .map(({ embedding }) => {
        const { length } = embedding;
        if (length > meaningLimits.maxDimensions)
          throw this.unusable(`${length} dimensions, over the limit of ${meaningLimits.maxDimensions}. Set dimensions`);
        if (size === undefined || length === size) return quantize(embedding);
        const cure = dimensions ? "Leave dimensions out for this model" : "If its model has changed, save it again";
        throw this.unusable(`${length} dimensions, not ${size}. ${cure}`);
      });
  }

  /** Throws unless it works. Answers how many dimensions its vectors have. */
  async probe(): Promise<number> {
    const [vector] = await this.embed([probeText], meaningLimits.testSeconds);
    return (vector as Int8Array).length;
  }

  close(): void {
    this.client.close();
  }

  private unusable(what: string): ToolgateError {
    return new ToolgateError("UPSTREAM_ERROR", `${this.client.origin} answered ${what}.`);
  }
}
