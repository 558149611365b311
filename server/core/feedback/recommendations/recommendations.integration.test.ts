import { expect, test } from "vitest";
import { organizationIdOf, writeRecords } from "@/test/support/records";
import { startScene } from "@/test/support/scene";

const { gateway, admin, created, addService, addAgent } = await startScene();
const [one, other, newcomer] = [await addAgent(), await addAgent(), await addAgent()];
const [together, popular] = ["Frequently used together", "Popular"];

const tools = [..."abcde"].map((name) => ({ name, readOnly: true }));
const failing = { name: "f", readOnly: true, run: () => ({ isError: true, content: [] }) };

/** A service with one tool for each letter. */
async function addLetters() {
  const { name } = await addService({}, { tools: [...tools, failing] });
  return {
    name,
    async use(who, letters, more = {}) {
      for (const letter of letters) await who.run(`${name}_${letter}`, {}, more);
    },
    async recommended(rest, letter?) {
      const { body } = await rest(`GET /tools/recommendations?limit=50${letter ? `&tool_name=${name}_${letter}` : ""}`);
      const rows = body.recommendations.filter(({ service }) => service === name);
      return rows.map((row) => [row.name.at(-1), row.reason]);
    },
  };
}

test("with no calls there is nothing to recommend", async () => {
  expect((await one.rest("GET /tools/recommendations")).body).toMatchObject({ recommendations: [], total: 0 });
});

test("tools that worked in the same session come first, then popular ones, and never the tool itself", async () => {
  const { use, recommended } = await addLetters();
  for (const who of [one, other]) {
    await use(who, "acbfab", { session_id: "first" });
    await use(who, "ddddd", { session_id: "second" });
  }
  expect(await recommended(newcomer.rest, "a")).toEqual([
    ["b", together],
    ["c", together],
    ["d", popular],
  ]);
  expect((await recommended(newcomer.rest)).map(([letter]) => letter).join("")).toBe("dabc");
});

test("what one member alone does helps a newcomer, and does not name that member", async () => {
  const { name, use, recommended } = await addLetters();
  await use(one, "abab");
  expect(await recommended(newcomer.rest, "a")).toEqual([["b", together]]);
  expect(await recommended(newcomer.rest)).toEqual([
    ["a", popular],
    ["b", popular],
  ]);
  const { text } = await newcomer.rest(`GET /tools/recommendations?tool_name=${name}_a`);
  expect(text).not.toMatch(new RegExp(`${one.user_id}|Test agent`));
});

test("a tool that the caller can't use is in no row and no total", async () => {
  const { name, use, recommended } = await addLetters();
  for (const who of [one, other]) await use(who, "abc");
  const totalOf = async () => (await newcomer.rest(`GET /tools/recommendations?tool_name=${name}_a`)).body.total;
  const before = await totalOf();
  await created(`PUT /users/${newcomer.user_id}/tools/${name}_b`, { enabled: false });
  expect(await recommended(newcomer.rest, "a")).toEqual([["c", together]]);
  expect(await totalOf()).toBe(before - 1);
});

test("calls that are far apart, by two members, or over 30 days old are not together", async () => {
  const { name, recommended } = await addLetters();
  const organizationId = await organizationIdOf(gateway.storage);
  const calls = [
    [one, "a", 60],
    [one, "b", 55],
    [one, "c", 40],
    [other, "d", 60],
    [one, "a", 31 * 24 * 60],
    [one, "e", 31 * 24 * 60],
  ];
  await writeRecords(
    gateway.storage,
    calls.map(([{ user_id: memberId }, letter, minutesAgo]) => ({
      ...{ organizationId, memberId, service: name, toolName: `${name}_${letter}` },
      startedAt: new Date(Date.now() - minutesAgo * 60_000),
    })),
  );
  expect((await recommended(admin, "a")).filter(([, reason]) => reason === together)).toEqual([["b", together]]);
});
