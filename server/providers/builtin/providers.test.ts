import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compileArgumentCheck } from "@/server/platform/json-schema/validator";
import { code, table } from "@/test/support/markdown";
import { placeholdersIn } from "./api";
import { findTool, toolsOf } from "./builtin-upstream";
import { providers } from "./providers";

// What every provider's file must get right, so that a new one is checked without a test of its own.
describe.each([...providers.values()])("$name", (provider) => {
  test("its tools have distinct names that every client takes", () => {
    const names = provider.tools.map(({ action }) => `${provider.name}_${action}`);
    expect(names.filter((name) => !/^[a-z][a-z0-9]*(_[a-z0-9]+)+$/.test(name) || name.length > 48)).toEqual([]);
    expect(new Set(names).size).toBe(names.length);
  });

  test("its schemas compile, and refuse undeclared arguments", () => {
    for (const { inputSchema, sourceName } of toolsOf(provider).tools) {
      expect(inputSchema.additionalProperties, sourceName).toBe(false);
      expect(() => compileArgumentCheck(inputSchema), sourceName).not.toThrow();
    }
  });

  test("a route's placeholders are arguments, and a GET is a read", () => {
    for (const tool of provider.tools.filter((one) => "request" in one)) {
      if (tool.request.startsWith("GET")) expect(tool.effect, tool.action).toBe("read");
      if (/^(PUT|PATCH|DELETE)/.test(tool.request)) expect(tool.effect, tool.action).toBe("write");
      if (!tool.send)
        expect(Object.keys(tool.input.shape)).toEqual(expect.arrayContaining(placeholdersIn(tool.request)));
    }
  });

  // A stand-in fails its file unless every tool has run. The AI tools talk to a model, and are run in core/ai.
  test.skipIf(provider.name === "ai")("it has a stand-in's test", () => {
    const file = new URL(`services/${provider.name.replaceAll("_", "-")}.integration.test.ts`, import.meta.url);
    expect(readFileSync(file, "utf8")).toContain(`startStandIn("${provider.name}"`);
  });

  test("its probe is a read that takes the probe's arguments", () => {
    const tool = findTool(provider, provider.probe.action);
    expect(tool?.effect).toBe("read");
    expect(tool?.input.safeParse(provider.probe.arguments ?? {}).error).toBeUndefined();
  });

  test("the scopes that it asks for allow all of its tools", () => {
    const asked = provider.auth?.oauth?.scopes;
    const leftOut = provider.tools.filter(
      ({ scopes }) => asked && scopes?.length && !scopes.some((one) => asked.includes(one)),
    );
    expect(leftOut.map(({ action }) => action)).toEqual([]);
  });
});

function describeProvider(provider) {
  const { name, displayName, summary, auth, settings = {} } = provider;
  const ways = [auth?.oauth && "OAuth", auth?.key?.label].filter(Boolean).join("; ");
  const scopes = auth?.oauth?.scopes.map(code).join(", ");
  const tools = toolsOf(provider).tools.map(({ sourceName, effect, description, inputSchema }) => {
    const { properties = {}, required = [] } = inputSchema;
    const names = Object.keys(properties).map((one) => (required.includes(one) ? `**${one}**` : one));
    return [code(`${name}_${sourceName}`), effect, description, names.join(", ")];
  });
  const settingRows = Object.entries(settings).map(([one, setting]) => [
    code(one),
    code(setting.default),
    setting.description,
  ]);
  return [
    `## ${displayName}`,
    [
      summary,
      ways ? `Connects with: ${ways}.` : name === "ai" ? "Needs [a model](hosted-ai.md)." : "Needs no credential.",
      scopes && `Scopes: ${scopes}.`,
    ]
      .filter(Boolean)
      .join(" "),
    table(["Tool", "Effect", "Does", "Arguments"], tools),
    ...(settingRows.length > 0 ? [table(["Setting", "Default", "Meaning"], settingRows)] : []),
  ];
}

test("docs/built-in-tools.md is what the code says", async () => {
  const page = [
    "# Built-in tools",
    "Generated from the code by `npm test -- unit --update`. Required arguments are bold. [Built-in services](built-in-services.md) says how they were tested.",
    ...[...providers.values()].flatMap(describeProvider),
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../../docs/built-in-tools.md");
});
