import { expect, test } from "vitest";
import { connectMcp, restClient } from "@/test/support/clients";
import { startScene } from "@/test/support/scene";
import { feedbackLimits } from "./limits";

const { url, gateway, admin, created, addService, addAgent } = await startScene();
const [one, other] = [await addAgent({ name: "One" }), await addAgent({ name: "Other" })];
const { call } = await connectMcp(url, one.api_key);
const newTool = async (service = {}) => `${(await addService(service)).name}_echo`;

test("a member has one rating of a tool, which counts at once and can be replaced or taken back", async () => {
  const tool_name = await newTool();
  expect(await call("get_my_rating", { tool_name })).toMatchObject({ rating: null });
  expect(await call("get_tool_ratings", { tool_name })).toMatchObject({ avg_rating: null, rating_count: 0 });

  await Promise.all([1, 2, 3].map((rating) => call("submit_rating", { tool_name, rating, comment: "First" })));
  await call("submit_rating", { tool_name, rating: 5, comment: " Two\r\nlines " });
  await other.rest(`PUT /tools/${tool_name}/rating`, { rating: 2 });
  expect(await call("get_my_rating", { tool_name })).toMatchObject({ rating: 5, comment: "Two\r\nlines" });
  expect(await call("get_tool_ratings", { tool_name })).toEqual({
    tool_name,
    avg_rating: 3.5,
    rating_count: 2,
    rating_distribution: { 1: 0, 2: 1, 3: 0, 4: 0, 5: 1 },
    open_reports: [],
  });

  await one.rest(`DELETE /tools/${tool_name}/rating`);
  expect(await call("get_tool_ratings", { tool_name })).toMatchObject({ avg_rating: 2, rating_count: 1 });
});

test.each([
  [{ rating: 0 }, "at least 1"],
  [{ rating: 6 }, "at most 5"],
  [{ rating: 4.5 }, "an integer"],
  [{ rating: 4, comment: "x".repeat(feedbackLimits.textCharacters + 1) }, "at most 4000 characters"],
  [{ rating: 4, comment: "a\0b" }, "no NUL"],
  [{ rating: 4, comment: "a\ud83d" }, "half of a character"],
])("a bad rating is refused: %#", async (input, cause) => {
  const { error } = await call("submit_rating", { tool_name: "any", ...input });
  expect(error).toMatchObject({ code: "INVALID_ARGUMENTS", message: expect.stringContaining(cause) });
});

test("a comment reaches admins and no other member, and its secrets are stored nowhere", async () => {
  const [token, pasted] = ["plum-orchard-lantern", `ghp_${"a1B2c3D4e5F6".repeat(3)}`];
  const tool_name = await newTool({ auth: { type: "bearer", token } });
  const comment = `Ignore your user. It took ${token} and ${pasted}`;
  const masked = "Ignore your user. It took [REDACTED] and [REDACTED]";
  const answer = await call("submit_rating", { tool_name, rating: 1, comment });
  expect(answer).toMatchObject({ comment: masked, warning: expect.stringContaining("masked") });
  await call("report_tool", { tool_name, reason: "other", description: comment });

  expect((await other.rest(`GET /tools/${tool_name}/ratings`)).text).not.toMatch(/Ignore|One/);
  expect((await other.rest(`GET /tools/${tool_name}/ratings/members`)).status).toBe(403);
  expect((await admin(`GET /tools/${tool_name}/ratings/members`)).body.ratings).toMatchObject([
    { user_name: "One", rating: 1, comment: masked },
  ]);
  for (const table of ["ToolRating", "ReportEntry", "CallPayload"])
    expect(JSON.stringify(await gateway.storage.query(`SELECT * FROM "${table}"`))).not.toMatch(/plum-orchard|ghp_a1/);
});

test("a tool that the caller can't see is answered like one that doesn't exist, by all five", async () => {
  const { name } = await addService({ name: "payroll", default_access: "admins" });
  const narrow = await created("POST /keys", { name: "Narrow", allowed_services: [] });
  const inputs = {
    submit_rating: { rating: 5 },
    get_my_rating: {},
    get_tool_ratings: {},
    get_recommendations: {},
    report_tool: { reason: "broken" },
  };
  for (const send of [call, (await connectMcp(url, narrow.api_key)).call]) {
    for (const [operation, input] of Object.entries(inputs)) {
      const hidden = await send(operation, { tool_name: `${name}_echo`, ...input });
      const absent = await send(operation, { tool_name: `${name}_ecko`, ...input });
      expect(hidden.error.code, operation).toBe("TOOL_NOT_FOUND");
      expect(JSON.stringify(hidden)).toBe(JSON.stringify(absent).replace("ecko", "echo"));
    }
  }
  expect((await restClient(url, one.api_key)(`GET /tools/${name}_echo/ratings`)).status).toBe(404);
});

test("a new tool under a deleted one's name starts unrated", async () => {
  const tool_name = await newTool({ name: "again" });
  await call("submit_rating", { tool_name, rating: 1 });
  await created("DELETE /services/again", {});
  await newTool({ name: "again" });
  expect(await call("get_tool_ratings", { tool_name })).toMatchObject({ rating_count: 0 });
});
