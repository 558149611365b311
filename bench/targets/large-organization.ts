export type Send = <Answer>(route: string, body?: object) => Promise<Answer>;

export const largeOrganization = {
  members: 10_000,
  membersWithRules: 1000,
  rulesPerMember: 100,
  groups: 50,
  services: 13,
  toolsPerService: 1000,
};

const range = (length: number) => Array.from({ length }, (_, index) => index);
const toolName = (number: number) =>
  `api${number % largeOrganization.services}_get_item${number % largeOrganization.toolsPerService}`;

function apiDescription(): string {
  const operation = (number: number) => ({
    operationId: `get_item${number}`,
    summary: `Read the item of kind ${number}.`,
    parameters: [{ name: "id", in: "query", schema: { type: "string" } }],
  });
  const paths = Object.fromEntries(
    range(largeOrganization.toolsPerService).map((number) => [`/items/${number}`, { get: operation(number) }]),
  );
  return JSON.stringify({ openapi: "3.1.0", info: { title: "Items", version: "1" }, paths });
}

function rulesFor(seed: number, count: number) {
  return {
    operations: range(count).map((index) => ({
      type: "tool",
      name: toolName(seed * count + index),
      enabled: index % 2 === 0,
    })),
  };
}

/** Fills an organization through the REST API. The measured agent ends up in groups, with rules and with policies on its tool. */
export async function growOrganization(
  send: Send,
  upstreamUrl: URL,
  measured: { userId: string; toolName: string },
): Promise<void> {
  const { members, membersWithRules, rulesPerMember, groups, services } = largeOrganization;
  const service = { kind: "openapi", spec: apiDescription(), url: upstreamUrl.origin, allow_private_network: true };
  for (const number of range(services)) await send("POST /services", { name: `api${number}`, ...service });

  const memberIds = [measured.userId];
  while (memberIds.length < members) {
    memberIds.push((await send<{ user_id: string }>("POST /agents", { name: `Agent ${memberIds.length}` })).user_id);
  }
  const setRules = async (subjectId: string, rules: object) => {
    const { failed } = await send<{ failed: number }>(`POST /users/${subjectId}/permissions`, rules);
    if (failed > 0) throw new Error(`${failed} rules were refused.`);
  };
  for (const [number, id] of memberIds.slice(0, membersWithRules).entries())
    await setRules(id, rulesFor(number, rulesPerMember));
  for (const number of range(groups)) {
    const { group_id } = await send<{ group_id: string }>("POST /groups", { name: `Group ${number}` });
    const add_user_ids = memberIds.filter((_, index) => index % groups === number || (index === 0 && number < 5));
    await send(`PATCH /groups/${group_id}`, { add_user_ids });
    await setRules(group_id, rulesFor(number, 100));
  }

  const onMessage = { tool_name: measured.toolName, field_name: "message" };
  const policies = [
    { ...onMessage, policy_type: "pattern", policy_value: { value: "^hello [0-9]+$" } },
    { ...onMessage, policy_type: "max_length", policy_value: { value: 100 } },
  ];
  await send(`POST /users/${measured.userId}/parameter-policies`, { policies });
}
