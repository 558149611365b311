import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, expect, test } from "vitest";
import { startScene } from "@/test/support/scene";

const { url, created, addService, addAgent, readLog } = await startScene();
const { name } = await addService();
const oneConnection = new Agent({ keepAlive: true, maxSockets: 1 });
afterAll(() => oneConnection.destroy());

async function call(headers) {
  const options = { method: "POST", agent: oneConnection, headers };
  const reply = await new Promise((resolve, reject) => {
    request(`${url}/api/v1/tools/call/${name}_list`, options, resolve).on("error", reject).end("{}");
  });
  return { status: reply.statusCode, body: JSON.parse(await text(reply)) };
}
const bearer = (key) => ({ authorization: `Bearer ${key}` });

test("on one connection, each request is its own key's", async () => {
  const [first, second] = [await addAgent(), await addAgent()];
  for (const { api_key, user_id } of [first, first, second, second, first]) {
    const { body } = await call(bearer(api_key));
    expect(JSON.stringify(await readLog(body.execution_id))).toContain(user_id);
  }
  const { api_key } = first;
  const others = [{}, bearer(api_key.slice(0, -1)), bearer(`${api_key}x`), { "x-api-key": `Bearer ${api_key}` }];
  for (const headers of [...others, { ...bearer(api_key), "x-api-key": second.api_key }]) {
    expect((await call(bearer(api_key))).status).toBe(200);
    expect((await call(headers)).status).toBe(401);
  }
});

test("a revocation holds for a connection that has used the key", async () => {
  const { api_key, key_id } = await addAgent();
  for (let count = 0; count < 2; count++) expect((await call({ "x-api-key": api_key })).status).toBe(200);
  await created(`DELETE /keys/${key_id}`, {});
  expect((await call({ "x-api-key": api_key })).status).toBe(401);
});
