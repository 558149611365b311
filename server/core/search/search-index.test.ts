import { expect, test } from "vitest";
import { rankTools } from "./search-index";

const service = { name: "shop", displayName: "Shop" };
const tools = ["invoice", "refund"].map((name) => [name, { name, sourceName: name, service, description: "" }]);
const catalog = { tools: new Map(tools) };
const find = async (query) => (await rankTools(catalog, query)).map(({ name }) => name);

test("a repeated word counts once, and only a short query forgives a slip", async () => {
  expect(await find(`${"refunds refund ".repeat(50)} invoyce`)).toEqual(["refund", "invoice"]);
  const padding = Array.from({ length: 20 }, (_, n) => `word${n}`).join(" ");
  expect(await find(`${padding} refunds invoyce`)).toEqual(["refund"]);
});
