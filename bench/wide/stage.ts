import { trpcClient } from "@/test/support/clients";
import { interfacesOf } from "@/test/support/operation-senders";
import { startSurroundings, thingsOf, type Things } from "@/test/support/operation-things";
import { unthrottled } from "../analytics/site";
import { callEcho } from "../load";
import { McpConnection } from "../mcp-connection";
import { pickerOf, seededRandom } from "../search/documents";
import type { Instance } from "./instance";

export type Fields = Record<string, unknown>;

/** An instance, with all that is needed to call any operation on it. */
export async function setStage(instance: Instance, seed: number) {
  const { url, cookie, site, population } = instance;
  const surroundings = await startSurroundings(url);
  const owner = trpcClient(url, cookie);
  const oneOf = pickerOf(seededRandom(seed));

  async function make<Answer = Fields>(operation: string, input: object = {}): Promise<Answer> {
    const answer = (await owner.mutate(operation, input)) as Answer & { error?: { message: string } };
    if (answer.error) throw new Error(`${operation}: ${answer.error.message}`);
    return answer;
  }

  // No change is checked for escalation when an owner makes it.
  const key = { name: "Admin", scopes: ["all"], require_confirmation: false, ...unthrottled };
  const admin = await make<{ user_id: string; api_key: string }>("create_agent", key);
  await make("update_user", { user_id: admin.user_id, role: "admin" });
  const [bystander, ...agents] = population.agents;
  const connection = await McpConnection.open(instance.endpointOf(bystander?.api_key ?? ""));

  /** In place of new ones, which have no history: a tool of a large service, an agent with rules, a full group. */
  function drawThings(): Things {
    const [{ toolName, service }, { user_id }] = [oneOf(population.tools), oneOf(agents)];
    const drawn = {
      ...{ service, service_name: service, tool_name: toolName, group_id: oneOf(population.groupIds) },
      ...{ user_id, target_user_id: user_id, subject_id: user_id },
      access_rule: { type: "tool", name: toolName, enabled: false },
      query: oneOf(population.tools).toolName.split("_").slice(1, 3).join(" "),
    };
    return Object.fromEntries(Object.entries(drawn).map(([name, value]) => [name, () => Promise.resolve(value)]));
  }

  return {
    ...{ ...instance, surroundings, make, drawThings, oneOf },
    ask: <Answer = Fields>(operation: string, input: object = {}) => owner.query(operation, input) as Promise<Answer>,
    newThings: () => thingsOf(surroundings, cookie),
    /** What is only read can be made once. */
    standingThings: thingsOf(surroundings, cookie),
    asOwner: await interfacesOf(url, { apiKey: site.notes.apiKey, cookie }),
    asAdmin: await interfacesOf(url, { apiKey: admin.api_key }),
    /** Another caller's. */
    plainCall: () => callEcho(connection, instance.echo),
  };
}

export type Stage = Awaited<ReturnType<typeof setStage>>;
