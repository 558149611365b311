import { expect, test } from "vitest";
import { readAgentSettings } from "./agent-settings";

const variables = { TOOLGATE_URL: " https://tools.example.com/ ", TOOLGATE_AGENT_TOKEN: "tgn_abc\r\n" };

test("options add to their variables' lists", () => {
  const settings = readAgentSettings(
    { allow: ["a, b:1"], references: ["env://B_"], command: ["KEY= 'my server' --flag"] },
    { ...variables, TOOLGATE_AGENT_ALLOW: "c\n", TOOLGATE_REFERENCE_PREFIXES: "env://A_" },
  );
  expect(settings.token()).toBe("tgn_abc");
  expect(settings).toMatchObject({
    allow: [{ text: "c" }, { text: "a" }, { text: "b:1" }],
    prefixes: [{ start: "A_" }, { start: "B_" }],
    programs: [{ words: ["my server", "--flag"], variables: ["KEY"] }],
  });
});

test.each([
  [{ allow: [] }, {}, "Name the hosts"],
  [{ url: "http://tools.example.com" }, {}, "Use https"],
  [{}, { TOOLGATE_URL: "" }, "Give the gateway's address"],
  [{}, { TOOLGATE_AGENT_TOKEN: "" }, "has no token"],
  [{}, { TOOLGATE_AGENT_TOKEN: "tg_an-api-key" }, "no agent's token"],
  [{ allow: ["HOST:PORT"] }, {}, "must be like db.internal:5432"],
  [{ references: ["vault://secret/"] }, {}, "VAULT_ADDR"],
  [{ command: ["KEY=value server"] }, {}, "names with no value"],
])("%j with %j is refused", (options, more, message) => {
  expect(() => readAgentSettings({ allow: ["db"], ...options }, { ...variables, ...more })).toThrow(message);
});
