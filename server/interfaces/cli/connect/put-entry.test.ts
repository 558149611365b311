import fc from "fast-check";
import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { commonShape, findClient } from "@/server/core/clients/clients";
import { putEntry } from "./put-entry";

const url = "https://gate.example/mcp";
const codex = findClient("codex").file;
const json = (text, wanted = {}) => putEntry(text, commonShape, { name: "toolgate", entry: { url }, ...wanted });
const toml = (text, wanted = {}) => putEntry(text, codex, { name: "toolgate", entry: { url }, ...wanted });
const withEntry = (entry) => JSON.stringify({ mcpServers: { toolgate: entry } }, null, 2);

describe("a new JSON entry", () => {
  test.each([
    ["an empty file", "", `{\n  "mcpServers": {\n    "toolgate": {\n      "url": "${url}"\n    }\n  }\n}\n`],
    [
      "only a comment",
      "// mine",
      `// mine\n{\n  "mcpServers": {\n    "toolgate": {\n      "url": "${url}"\n    }\n  }\n}\n`,
    ],
    [
      "tabs, CRLF, a mark and trailing commas",
      `\ufeff{\r\n\t"mcpServers": {\r\n\t\t"a": {"args": [1,2]}, // first\r\n\t},\r\n}`,
      `\ufeff{\r\n\t"mcpServers": {\r\n\t\t"a": {"args": [1,2]}, // first\r\n\t\t"toolgate": {\r\n\t\t\t"url": "${url}"\r\n\t\t},\r\n\t},\r\n}`,
    ],
    [
      "a comment with a comma after the last setting",
      `{\n    "id": 9007199254740993 // long, exact\n}\n`,
      `{\n    "id": 9007199254740993, // long, exact\n    "mcpServers": {\n        "toolgate": {\n            "url": "${url}"\n        }\n    }\n}\n`,
    ],
    [
      "an empty section",
      `{\n  "mcpServers": {},\n  "z": 1.0\n}`,
      `{\n  "mcpServers": {\n    "toolgate": {\n      "url": "${url}"\n    }\n  },\n  "z": 1.0\n}`,
    ],
    ["one line", `{"mcpServers":{"a":{}}}`, `{"mcpServers":{"a":{}, "toolgate": {"url":"${url}"}}}`],
    [
      "a section that is there twice",
      `{"mcpServers":{},"mcpServers":{}}`,
      `{"mcpServers":{},"mcpServers":{ "toolgate": {"url":"${url}"}}}`,
    ],
  ])("follows %s", (_name, before, after) => {
    expect(json(before)).toEqual({ outcome: "added", text: after });
  });

  test("only inserts, and only once, however the file is laid out", () => {
    const gap = fc.constantFrom("", " ", "\n", "\r\n\t", " // a, }\n", "/* { , */", "\n\n    ");
    const servers = fc.constantFrom([], ['"a"', ":", "{", "}"], ['"a"', ":", "{", "}", ","]);
    const tokens = servers.chain((inner) =>
      fc.constantFrom(
        ["{", ...inner, "}"],
        ["{", '"mcpServers"', ":", "{", ...inner, "}", "}"],
        ["{", '"mcpServers"', ":", "{", ...inner, "}", ",", '"z"', ":", "1.50", ",", "}"],
      ),
    );
    const files = tokens
      .chain((list) => fc.tuple(...list.map((token) => gap.map((space) => space + token)), gap))
      .map((parts) => parts.join(""));
    fc.assert(
      fc.property(files, (before) => {
        const { text } = json(before);
        const old = parse(before);
        expect(parse(text)).toEqual({ ...old, mcpServers: { ...old.mcpServers, toolgate: { url } } });
        const unmatched = [...text].reduce((rest, next) => (rest.startsWith(next) ? rest.slice(1) : rest), before);
        expect(unmatched).toBe("");
        expect(json(text).outcome).toBe("unchanged");
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});

describe("a new TOML entry", () => {
  test.each([
    ["an empty file", "", `[mcp_servers.toolgate]\nurl = "${url}"\n`],
    [
      "other servers, CRLF and a mark",
      `\ufeffat = 1979-05-27\r\n[mcp_servers.a] # first\r\nn = 0x10`,
      `\ufeffat = 1979-05-27\r\n[mcp_servers.a] # first\r\nn = 0x10\r\n\r\n[mcp_servers.toolgate]\r\nurl = "${url}"\r\n`,
    ],
    [
      "an inline section",
      `mcp_servers = { a = { n = 1.0 } } # all\n`,
      `mcp_servers = { a = { n = 1.0 }, toolgate = { url = "${url}" } } # all\n`,
    ],
  ])("follows %s", (_name, before, after) => {
    expect(toml(before)).toEqual({ outcome: "added", text: after });
    expect(toml(after).outcome).toBe("unchanged");
  });
});

describe("an entry that is there already", () => {
  const old = "https://old.example/mcp";

  test("gets the new address, and keeps its settings and comments", () => {
    for (const [put, before] of [
      [json, `{"mcpServers": {"toolgate": {/* ours */ "url": "${old}", "timeout": 1e3}}}`],
      [toml, `[mcp_servers.toolgate]\n# ours\nurl = "${old}" # staging\ntool_timeout_sec = 90.0\n`],
    ]) {
      expect(put(before)).toEqual({ outcome: "updated", previousAddress: old, text: before.replace(old, url) });
    }
  });

  test("keeps its key while the address stays", () => {
    expect(json(withEntry({ url, headers: { Authorization: "Bearer old" } }))).toEqual({
      outcome: "unchanged",
      keptFields: ["headers"],
    });
  });

  test.each([
    [{ url: old, headers: { Authorization: "Bearer old" } }, ["headers"]],
    [{ type: "stdio", command: "npx", args: ["mcp-remote", old] }, ["command", "args"]],
  ])("loses a key or a program only by force", (fields, lostFields) => {
    const before = withEntry({ timeout: 5, ...fields });
    expect(json(before)).toEqual({ outcome: "conflict", lostFields });
    expect(json(before, { force: true }).text).toBe(withEntry({ timeout: 5, url }));
  });

  test("loses its TOML subtable by force, and its neighbors stay", () => {
    const before = `[mcp_servers.toolgate]\ncommand = "x"\n[mcp_servers.toolgate.env]\nA = "1"\n\n# next\n[z]\nn = 1\n`;
    const { text } = toml(before, { force: true });
    expect(text).toMatch(/^\[mcp_servers.toolgate]\nurl = ".*"\n+# next\n\[z]\nn = 1\n$/);
  });
});

test.each([
  [json, `{\r\n  "key": "secret"\r\n  "b": 1\r\n}`, "is not valid JSON (comma expected)", 3],
  [json, `[]`, "holds no JSON object", undefined],
  [json, `{"mcpServers": []}`, "has a `mcpServers` that doesn't hold servers by name", undefined],
  [toml, `key = "secret"\nkey = "secret"`, "is not valid TOML (Value already defined for key)", 2],
])("a broken file is refused with its cause and line", (put, text, message, line) => {
  expect(() => put(text)).toThrow(expect.objectContaining({ message, line }));
});
