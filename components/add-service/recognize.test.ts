import fc from "fast-check";
import { expect, test } from "vitest";
import { translatorFor } from "@/components/i18n/translators";
import { recognize } from "./recognize";
import { blanksOf, serviceNameOf, toSource } from "./server-source";

const t = await translatorFor("en");

function serversIn(text: string) {
  const recognized = recognize(t, text);
  if (recognized.type !== "servers") throw new Error(JSON.stringify(recognized));
  return recognized.servers;
}

const entry = '"wiki": { "url": "https://wiki.example/mcp" }';

test.each([
  ["postgres://app:p w@db/shop", "postgresql"],
  ['DATABASE_URL="mysql+pymysql://app@db/shop"', "mysql"],
  ["mongodb+srv://cluster.example.com", "mongodb"],
  ["vault://secret/shop#url", undefined],
])("%s is a system's address", (pasted, kind) => {
  expect(recognize(t, pasted)).toMatchObject({ type: "system", kind });
});

test.each([
  `{ "mcpServers": { ${entry} } }`,
  `\uFEFF// Mine\r\n{ "theme": "dark", /* all */ "mcpServers": { ${entry}, }, },`,
  `"mcpServers": { ${entry} }, // the end`,
  `, ${entry},`,
  `{ ${entry} }`,
  `\`\`\`json\n{ "inputs": [], "servers": { ${entry} } }\n\`\`\`\n`,
  `{ "mcp": { "servers": { ${entry} } } }`,
  entry.replace("url", "serverUrl"),
  entry.replace('"url"', '"type": "http", "httpUrl"'),
  '"wiki": { "command": "cmd", "args": ["/c", "npx", "-y", "mcp-remote@latest", "https://wiki.example/mcp"] }',
  '"wiki": { "command": "npx mcp-remote https://wiki.example/mcp" }',
])("a remote server is found in %s", (text) => {
  expect(serversIn(text)).toEqual([
    { name: "wiki", kind: "mcp", url: "https://wiki.example/mcp", headers: {}, unused: [] },
  ]);
});

test("a bridge's headers are filled from its environment, and the rest is asked for", () => {
  const [server] = serversIn(`"2 Team Wiki!": {
    "command": "npx",
    "args": ["mcp-remote", "https://wiki.example/\${SPACE:-main}", "--header", "Authorization:\${AUTH}", "--debug"],
    "env": { "AUTH": "Bearer \${env:TOKEN}", "OTHER": "1" },
    "autoApprove": []
  }`);
  expect(server!.unused).toEqual(["autoApprove", "--debug", "OTHER"]);
  expect(serviceNameOf(server!)).toBe("team_wiki");
  expect(Object.fromEntries(blanksOf(server!))).toEqual({ SPACE: "main", TOKEN: undefined });
  expect(toSource(server!, new Map([["TOKEN", " a$&b "]]))).toEqual({
    kind: "mcp",
    url: "https://wiki.example/main",
    auth: { type: "bearer", token: "Bearer a$&b" },
  });
});

test("a program keeps its path, its arguments and its numbers' digits", () => {
  const [server] = serversIn(`"mcp": { "command": "/opt/My Tools/run", "args": ["<your-folder>", 8080],
    "env": { "ID": 9007199254740993, "KEY": "YOUR_API_KEY", "OTHER": "\${input:other-key}" } }`);
  const values = new Map([...blanksOf(server!).keys()].map((name, index) => [name, `value ${index}`]));
  expect(toSource(server!, values)).toEqual({
    kind: "stdio",
    command: "/opt/My Tools/run",
    args: ["value 0", "8080"],
    env: { ID: "9007199254740993", KEY: "value 1", OTHER: "value 2" },
  });
});

test.each([
  [" https://api.example/openapi.json\n", { url: "https://api.example/openapi.json" }],
  ["mcp.example.com/mcp", { url: "https://mcp.example.com/mcp" }],
  ['"localhost:8080/mcp"', { url: "http://localhost:8080/mcp" }],
  ['{ "openapi": "3.0.0", "servers": [{ "url": "https://api.example" }]', { type: "document" }],
  ["swagger: '2.0'\npaths: {}", { type: "document" }],
  ['"a": {\n"command": "x"\n"args": [] }', { problem: expect.stringContaining("comma expected on line 3") }],
  ['{ "mcpServers": {} }', { problem: expect.stringContaining("no server") }],
  ["the wiki", { type: "unreadable" }],
])("%j is recognized", (text, expected) => {
  expect(recognize(t, text)).toMatchObject(expected);
});

test("any program's arguments and environment come through as they were written", () => {
  const texts = fc.string({ unit: "binary" });
  const program = fc.record({ args: fc.array(texts), env: fc.dictionary(fc.string(), texts) });
  fc.assert(
    fc.property(program, fc.boolean(), (given, isFragment) => {
      const text = JSON.stringify({ mcpServers: { one: { command: "run", ...given } } }, null, 2);
      expect(serversIn(isFragment ? text.slice(1, -1) : text)).toMatchObject([given]);
    }),
    { seed: 1 },
  );
});
