import { expect, test } from "vitest";
import { rankTools } from "./search-index";

const service = { name: "shop", displayName: "Shop" };
const tools = ["invoice", "refund"].map((name) => [name, { name, sourceName: name, service, description: "" }]);
const catalog = { tools: new Map(tools), lineage: {} };
const find = async (query) => (await rankTools(catalog, query)).map(({ name }) => name);

test("a repeated word counts once, and only a short query forgives a slip", async () => {
  expect(await find(`${"refunds refund ".repeat(50)} invoyce`)).toEqual(["refund", "invoice"]);
  const padding = Array.from({ length: 20 }, (_, n) => `word${n}`).join(" ");
  expect(await find(`${padding} refunds invoyce`)).toEqual(["refund"]);
});

test("a later catalog is searched as it is, with its tools gone, reworded or new", async () => {
  await find("refund");
  const tool = (name, description) => [name, { name, sourceName: name, service, description }];
  const later = { ...catalog, tools: new Map([tool("invoice", "Lists refunds."), tool("credit", "Lists refunds.")]) };
  expect((await rankTools(later, "refund")).map(({ name }) => name)).toEqual(["credit", "invoice"]);
  expect(await find("refund")).toEqual(["refund"]);
});
