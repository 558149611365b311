import { expect, test } from "vitest";
import { startStandIn } from "@/test/support/stand-in";

const { call } = await startStandIn("hacker_news");

test("reads an item", async () => {
  const { result, lines } = await call("get_item", { id: 8 }, { body: { id: 8, title: "Eight", kids: [9] } });
  expect(lines).toEqual(["GET /v0/item/8.json"]);
  expect(result).toEqual({ id: 8, title: "Eight" });
});
