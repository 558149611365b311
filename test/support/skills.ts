import { expect } from "vitest";
import { connectMcp, restClient, signIn, trpcClient } from "./clients";

export const skillFields = { name: "Weekly report", description: "Prepare a status report.", body: "Read the issues." };

/** The skill tools as one key has them over MCP. `ok` fails the test on an error. */
export async function connectSkills(url: string, apiKey: string) {
  const { client, call } = await connectMcp(url, apiKey);
  async function ok(tool: string, input: Record<string, unknown> = {}) {
    const answer = await call(tool, input);
    expect(answer.error).toBeUndefined();
    return answer;
  }
  return {
    ...{ client, call, ok, rest: restClient(url, apiKey) },
    codeOf: async (tool: string, input: Record<string, unknown>) => (await call(tool, input)).error?.code,
    namesOf: async (input: Record<string, unknown> = {}) =>
      (await ok("list_skills", input)).skills.map(({ name }: { name: string }) => name),
    /** Answers its id. */
    async create(fields: object = {}, files: Record<string, string> = {}) {
      const { skill_id } = await ok("create_skill", { ...skillFields, ...fields });
      for (const [path, content] of Object.entries(files)) await ok("write_skill_file", { skill_id, path, content });
      return skill_id as string;
    },
  };
}

export const unthrottled = { rate_limit_per_minute: 1_000_000 };

/** An agent of a new organization. */
export async function connectStranger(url: string, name = "Elsewhere") {
  const dashboard = trpcClient(url, await signIn(url));
  const { organization_id } = await dashboard.mutate("create_organization", { name });
  await dashboard.mutate("switch_organization", { organization_id });
  const { api_key } = await dashboard.mutate("create_agent", { name: "Stranger", ...unthrottled });
  return connectSkills(url, api_key);
}
