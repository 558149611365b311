import type { ServerResponse } from "node:http";
import { startLocalServer } from "./local-server";

/** Words of one list mean the same. Any other word means nothing. */
const concepts = [
  ["umbrella", "precipitation", "drizzle"],
  ["hungry", "restaurant", "supper"],
  ["emolument", "payroll"],
  ["taxi", "chauffeur"],
  ["epistle", "email", "message"],
  ["furnace", "kiln"],
];

/** Like a real model's, all its vectors lean one way. */
function embed(text: string, dimensions: number) {
  const words = text.toLowerCase().split(/\W+/);
  const meant = concepts.map((synonyms) => (synonyms.some((word) => words.includes(word)) ? 1 : 0));
  return Array.from({ length: dimensions }, (_, index) => meant[index] ?? 0.2);
}

/** An OpenAI-compatible embeddings endpoint. While `behaviour.intercept` answers true, it has replied itself. */
export async function startEmbeddingsUpstream() {
  const behaviour: { intercept?: (input: string[], response: ServerResponse) => unknown } = {};
  const embedded: string[] = [];
  const server = await startLocalServer(async ({ url, body }, response) => {
    if (url !== "/v1/embeddings") return response.writeHead(404).end();
    const { input, dimensions = 16 } = JSON.parse(body) as { input: string[]; dimensions?: number };
    if (await behaviour.intercept?.(input, response)) return;
    embedded.push(...input);
    // Last first, since only `index` promises an order.
    const data = input.map((text, index) => ({ index, embedding: embed(text, dimensions) })).reverse();
    response.setHeader("content-type", "application/json").end(JSON.stringify({ object: "list", data }));
  });
  const settings = { url: `${server.origin}/v1`, model: "small", allow_private_network: true };
  return { ...server, behaviour, embedded, settings };
}
