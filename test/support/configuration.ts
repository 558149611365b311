import { expect } from "vitest";
import { restClient, signIn, trpcClient } from "./clients";
import { operator, type Gateway } from "./gateway";
import { startLocalServer } from "./local-server";
import { sceneOf } from "./scene";

/** The steps around a configuration file, in the organization of `apiKey`. */
export function configurationOf(url: string, apiKey = operator.apiKey) {
  const rest = restClient(url, apiKey);
  const plan = (yaml: string, more: object = {}) => rest("POST /configuration/plan", { yaml, ...more });
  const download = () => fetch(`${url}/api/v1/configuration`, { headers: { "x-api-key": apiKey } });

  async function tryApply(yaml: string, more: object = {}) {
    const planned = await plan(yaml, more);
    if (planned.status !== 200) return planned;
    return rest("POST /configuration/apply", { yaml, ...more, plan_id: planned.body.plan_id });
  }

  return {
    plan,
    tryApply,
    download,

    async exported() {
      const reply = await download();
      const text = await reply.text();
      expect(reply.status, text).toBe(200);
      return text;
    },

    async apply(yaml: string, more: object = {}) {
      const reply = await tryApply(yaml, more);
      expect(reply.status, reply.text).toBe(200);
      return reply.body;
    },

    /** Each change as "create group Support". */
    async changesFor(yaml: string, more: object = {}) {
      const reply = await plan(yaml, more);
      expect(reply.status, reply.text).toBe(200);
      return reply.body.changes.map(({ action, type, name }: Record<string, string>) => `${action} ${type} ${name}`);
    },

    /** What `explain_access` says of every member and each of `tools`, as text and without the ids. */
    async answersOn(tools: string[]) {
      const users = (await rest("GET /users?limit=200")).body.users as Record<string, string>[];
      const answers: Record<string, string[]> = {};
      for (const { user_id, name, email } of users.sort((a, b) => (`${a.user_id}` < `${b.user_id}` ? -1 : 1))) {
        for (const tool of tools) {
          const { status, text } = await rest(`GET /users/${user_id}/tools/${tool}`);
          expect(status, text).toBe(200);
          (answers[`${email ?? name} ${tool}`] ??= []).push(text.replace(/"subject_id":"[^"]+",/g, ""));
        }
      }
      return answers;
    },
  };
}

/** A new organization of the operator's, with only the built-in services. */
export async function emptyOrganization(gateway: Gateway, stops: (() => Promise<unknown>)[] = []) {
  const { url } = gateway;
  const { organization_id } = (await restClient(url)("POST /organizations", { name: "Empty" })).body;
  const dashboard = trpcClient(url, await signIn(url));
  await dashboard.mutate("switch_organization", { organization_id });
  const { api_key } = await dashboard.mutate("create_key", {
    name: "Key",
    scopes: ["all"],
    require_confirmation: false,
  });
  return { ...sceneOf(gateway, stops, api_key), ...configurationOf(url, api_key) };
}

/** Passes requests on to an MCP server, if they carry the token. */
export function startLockedServer(upstreamUrl: string, token: string) {
  return startLocalServer(async ({ method, headers, body }, response) => {
    if (headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end();
    const reply = await fetch(upstreamUrl, { method, body: body || undefined });
    return response.writeHead(reply.status, { "content-type": "application/json" }).end(await reply.text());
  });
}
