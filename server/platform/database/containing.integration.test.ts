import { expect, test } from "vitest";
import { startScene } from "@/test/support/scene";

const { created, addService, addAgent } = await startScene();
const { name: service } = await addService();
const list = (path: string, query: string) => created(`GET ${path}?query=${encodeURIComponent(query)}`, undefined);

test.each([
  ["groups", {}],
  ["workflows", { steps: [{ tool_name: `${service}_list` }] }],
])("a filter of %s takes `%`, `_` and `\\` as they are", async (kind, more) => {
  const names = ["100% done", "on_call", "sales\\east"];
  for (const name of names) await created(`POST /${kind}`, { name, ...more });
  for (const [index, query] of ["%", "_", "\\"].entries())
    expect(await list(`/${kind}`, query)).toMatchObject({ [kind]: [{ name: names[index] }], total: 1 });
});

test("a filter of policies takes a tool's name as it is", async () => {
  const { user_id } = await addAgent();
  const policy = { field_name: "text", policy_type: "max_length", policy_value: { value: 5 } };
  await created(`PUT /users/${user_id}/tools/${service}_create/policies`, policy);
  const totalOf = async (query: string) => (await list("/parameter-policies", query)).total;
  expect(await Promise.all(["_create", "cr_ate", "%"].map(totalOf))).toEqual([1, 0, 0]);
});
