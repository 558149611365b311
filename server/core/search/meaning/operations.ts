import { z } from "zod";
import { digest } from "@/server/platform/crypto/tokens";
import type { ModelEndpoint } from "@/server/platform/database/generated/sqlite/client";
import { requireAction } from "../../access/actions";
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
  type Endpoint,
} from "../../models/endpoint";
import { defineOperation, overwrites, reads, type OperationContext } from "../../operations/operation";
import { meaningLimits } from "../tuning/limits";
import { managesSearch, readsSearch } from "../tuning/rights";
import { Embedder, type EmbeddingOptions } from "./embedder";
import { dropOtherVectors } from "./vector-store";

const purpose = "embeddings";

const embeddingsShape = z.object({
  endpoint: endpointShape.extend({ dimensions: z.int().nullable().describe("What is asked for.") }).nullable(),
  state: z.enum(["off", "computing", "ready", "failing"]),
  tools: z.object({
    total: z.int(),
    embedded: z.int(),
    refused: z.int().describe("The endpoint won't take their text, so only their words find them."),
  }),
  last_failure: z.object({ message: z.string(), at: z.string() }).nullable().describe("Since it was saved."),
});

const recorded = (row: ModelEndpoint) => ({
  ...describeEndpoint(row),
  dimensions: (JSON.parse(row.options) as EmbeddingOptions).dimensions ?? null,
});

async function describeEmbeddings({ core, caller, rows }: OperationContext): Promise<z.output<typeof embeddingsShape>> {
  const [space, row] = [await core.embeddings.spaceOf(caller.organization.id), await findEndpoint(rows, purpose)];
  if (!space || !row)
    return { endpoint: null, state: "off", tools: { total: 0, embedded: 0, refused: 0 }, last_failure: null };
  const { tools, queries } = space;
  const { lastFailure, lastFailureAt } = row;
  return {
    endpoint: recorded(row),
    state: tools.failures > 0 || queries.isDown ? "failing" : tools.isBehind ? "computing" : "ready",
    tools: { total: tools.counts.tools, embedded: tools.table.size, refused: tools.counts.refused },
    last_failure: lastFailure && lastFailureAt ? { message: lastFailure, at: lastFailureAt.toISOString() } : null,
  };
}

/** After a change. The old endpoint's work is ended first, as it would else store vectors behind the deletion. */
async function settle(context: OperationContext) {
  const { core, caller } = context;
  await core.embeddings.spaceOf(caller.organization.id);
  await dropOtherVectors(core.database, caller.organization.id);
  return describeEmbeddings(context);
}

const getEmbeddings = defineOperation({
  name: "get_embeddings",
  description: "Read the endpoint that lets search go by meaning, how many tools have a vector, and its last failure.",
  route: "GET /search/embeddings",
  input: z.strictObject({}),
  output: embeddingsShape,
  ...readsSearch,
  annotations: reads,
  run: describeEmbeddings,
});

function probe(endpoint: Endpoint, dimensions: number | undefined): Promise<number> {
  const embedder = new Embedder(endpoint, { dimensions });
  return testDraft("endpoint", embedder, embedder.probe());
}

const setEmbeddings = defineOperation({
  name: "set_embeddings",
  description:
    "Let search also go by meaning, with an OpenAI-compatible embeddings endpoint. It is tested before it is saved. " +
    "It is sent each tool's name and description, and each search's text with secrets masked.",
  route: "PUT /search/embeddings",
  input: z.strictObject({
    ...endpointFields,
    dimensions: z.int().min(1).max(meaningLimits.maxDimensions).nullish().describe("For a model that can shorten."),
  }),
  output: embeddingsShape,
  ...managesSearch,
  annotations: { ...overwrites, openWorldHint: true },
  async run(context, input) {
    const { core, caller } = context;
    const organizationId = caller.organization.id;
    // The endpoint gets the text of every tool, so whoever sets it could read those that are hidden from them.
    requireAction(caller, "services:Read");
    const endpoint = await draftEndpoint(context, purpose, input);
    const dimensions = input.dimensions ?? undefined;
    const options: EmbeddingOptions = { dimensions, size: await probe(endpoint, dimensions) };
    const data = {
      ...sealEndpoint(core.keyring, organizationId, endpoint),
      options: JSON.stringify(options),
      // With the address, since some servers answer with their one model whatever its name.
      fingerprint: digest(JSON.stringify([endpoint.url, endpoint.model, options.size])),
    };
    await context.change(["search/embeddings"], async ({ rows, record }) => {
      record({ type: "search_settings", targetId: purpose, ...(await replaceEndpoint(rows, data, input, recorded)) });
    });
    return settle(context);
  },
});

const deleteEmbeddings = defineOperation({
  name: "delete_embeddings",
  description: "Have search go by words alone, and delete the endpoint, its key and the stored vectors.",
  route: "DELETE /search/embeddings",
  input: z.strictObject({}),
  output: embeddingsShape,
  ...managesSearch,
  annotations: overwrites,
  async run(context) {
    await context.change(["search/embeddings"], async ({ rows, record }) => {
      const before = await removeEndpoint(rows, purpose);
      if (before) record({ type: "search_settings", targetId: purpose, before: recorded(before) });
    });
    return settle(context);
  },
});

export const meaningOperations = [getEmbeddings, setEmbeddings, deleteEmbeddings] as const;
