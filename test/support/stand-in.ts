import type { ServerResponse } from "node:http";
import { afterAll, expect } from "vitest";
import { providers } from "@/server/providers/builtin/providers";
import { loadDescription } from "./api-description";
import { startLocalServer, type SeenRequest } from "./local-server";
import { startScene } from "./scene";

export interface Answer {
  status?: number;
  headers?: Record<string, string>;
  /** Bytes are sent as they are, and anything else as JSON. */
  body?: unknown;
}

/** A function suits requests that are sent at once, and arrive in any order. */
type Reply = Answer | ((seen: SeenRequest) => Answer);

export const standInToken = "stand-in-token-0123456789";

function answer(response: ServerResponse, { status = 200, headers, body }: Answer) {
  const isJson = body !== undefined && !(body instanceof Uint8Array);
  response.writeHead(status, { ...(isJson && { "content-type": "application/json" }), ...headers });
  response.end(isJson ? JSON.stringify(body) : body);
}

/**
 * A gateway whose built-in service `name` leads to a local server, under the provider's own base path. After the
 * file's tests, it checks that each of the service's tools has run successfully.
 */
export async function startStandIn(
  name: string,
  settingsAt: (origin: string) => object = () => ({}),
  /** Faults that lie in the provider's description, by a pattern for `METHOD /path: fault`. Say why beside each. */
  faultsOfDescription: RegExp[] = [],
) {
  const provider = providers.get(name)!;
  const findFaults = loadDescription(name);
  const scene = await startScene();
  let answers: Reply[] = [];
  const server = await startLocalServer((seen, response) => {
    const reply = answers.shift() ?? { status: 500, body: "The test gave no answer for this request." };
    answer(response, typeof reply === "function" ? reply(seen) : reply);
  });
  await scene.created(`PUT /services/${name}/source`, {
    url: server.origin + new URL(provider.baseUrl).pathname,
    allow_private_network: true,
    settings: settingsAt(server.origin),
    ...(provider.auth && { auth: { type: "bearer", token: standInToken } }),
  });
  const notRun = new Set(provider.tools.map(({ action }) => action));
  afterAll(async () => {
    await server.stop();
    expect([...notRun], "tools that no test ran successfully").toEqual([]);
  });

  /** Gives `replies` in turn while `work` runs, and checks the requests that it sent. */
  async function answering<Outcome>(replies: Reply[], work: () => Promise<Outcome>) {
    answers = replies;
    const seenBefore = server.requests.length;
    const outcome = await work();
    const sent = server.requests.slice(seenBefore);
    for (const request of findFaults ? sent : []) {
      const faults = (await findFaults!(request)).map((fault) => `${lineOf(request).split("?")[0]}: ${fault}`);
      const isKnown = (fault: string) => faultsOfDescription.some((known) => known.test(fault));
      expect.soft(faults.filter((fault) => !isKnown(fault))).toEqual([]);
    }
    return { outcome, sent };
  }

  /** Runs a tool over REST. Answers the call's body and what was sent. */
  async function call(action: string, args: object, ...replies: Reply[]) {
    const run = () => scene.admin(`POST /tools/call/${name}_${action}`, { arguments: args });
    const { outcome, sent } = await answering(replies, run);
    if (outcome.body.success) notRun.delete(action);
    return { ...outcome.body, sent, lines: sent.map(lineOf) };
  }

  /** Checks the connection, and answers its row. */
  async function probe(...replies: Reply[]) {
    const { outcome } = await answering(replies, () => scene.created("POST /connections/check", { service: name }));
    return outcome.connections[0];
  }
  return { ...scene, server, call, probe };
}

/** `GET /path?query`, decoded for reading. */
const lineOf = ({ method, url }: SeenRequest) => `${method} ${decodeURIComponent(url)}`;
