import { chmod, lstat, mkdir, readdir, readFile, stat, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parse } from "@decimalturn/toml-patch";
import { expect, test } from "vitest";
import { commandLine, toolgateBin } from "@/test/support/cli";

const origin = "https://gate.example.com";
const url = `${origin}/mcp`;
const key = "tg_a_key_that_must_not_be_shown_0123456789";
const modeOf = async (file) => (await stat(file)).mode & 0o777;

test.each([
  [["claude-code"], ".claude.json", { mcpServers: { toolgate: { type: "http", url } } }],
  [["Claude", "Code", "--project"], ".mcp.json", { mcpServers: { toolgate: { type: "http", url } } }],
  [["cursor"], ".cursor/mcp.json", { mcpServers: { toolgate: { url } } }],
  [["vscode", "--scope", "project"], ".vscode/mcp.json", { servers: { toolgate: { type: "http", url } } }],
  [["windsurf", "--name", "work"], ".codeium/windsurf/mcp_config.json", { mcpServers: { work: { serverUrl: url } } }],
  [
    ["gemini", "--key-env", "MY_KEY"],
    ".gemini/settings.json",
    { mcpServers: { toolgate: { type: "http", url, headers: { Authorization: "Bearer ${MY_KEY}" } } } },
  ],
  [
    ["codex", "--with-key"],
    ".codex/config.toml",
    { mcp_servers: { toolgate: { url, http_headers: { Authorization: `Bearer ${key}` } } } },
  ],
  [
    ["claude-desktop", "--file", "desktop.json"],
    "desktop.json",
    { mcpServers: { toolgate: { command: process.execPath, args: [toolgateBin, "stdio", "--url", origin] } } },
  ],
])("connect %j writes %s, with a key only when asked", async (words, file, expected) => {
  const cli = await commandLine({ apiKey: key });
  const { code, stdout, stderr, body } = await cli.json(["connect", ...words, "--url", url]);
  expect({ code, outcome: body.outcome }).toEqual({ code: 0, outcome: "added" });
  expect(stdout + stderr).not.toContain(key);
  const text = await readFile(join(cli.home, file), "utf8");
  expect(file.endsWith(".toml") ? parse(text) : JSON.parse(text)).toEqual(expected);
  if (text.includes(key)) expect(await modeOf(join(cli.home, file))).toBe(0o600);
});

test("a linked file keeps its link, its mode and its comments, and a second run changes nothing", async () => {
  const cli = await commandLine({ url: origin });
  const [real, link] = [join(cli.home, "dotfile.json"), join(cli.home, ".cursor/mcp.json")];
  await writeFile(real, "\ufeff{\r\n  // mine\r\n}\r\n");
  await chmod(real, 0o664);
  await mkdir(join(cli.home, ".cursor"));
  await symlink("../dotfile.json", link);

  expect((await cli.run(["connect", "cursor"])).stdout).toContain("Added `toolgate`");
  expect(await readFile(real, "utf8")).toMatch(/^\ufeff{\r\n {2}\/\/ mine\r\n {2}"mcpServers"/);
  expect([(await lstat(link)).isSymbolicLink(), await modeOf(real)]).toEqual([true, 0o664]);
  const { ino } = await stat(real);
  expect((await cli.json(["connect", "cursor"])).body.outcome).toBe("unchanged");
  expect((await stat(real)).ino).toBe(ino);

  const moved = await cli.run(["connect", "cursor", "--url", "https://new.example.com"]);
  expect(moved.stderr).toContain(`Its address was ${url}`);
});

test("the address keeps its options, over stdio too", async () => {
  const cli = await commandLine();
  const entryFor = async (...words) => {
    const { stdout } = await cli.run(["connect", "cursor", "--print", "--url", `${url}?expose=github`, ...words]);
    return JSON.parse(stdout).mcpServers.toolgate;
  };
  expect(await entryFor()).toEqual({ url: `${url}?expose=github` });
  expect(await entryFor("--stdio", "--project")).toEqual({
    command: "toolgate",
    args: ["stdio", "--url", origin, "--expose", "github"],
  });
});

test("a link that leads nowhere yet gets its target", async () => {
  const cli = await commandLine({ url: origin });
  await symlink("dotfiles/claude.json", join(cli.home, ".claude.json"));
  await cli.run(["connect", "claude-code"]);
  expect(await readFile(join(cli.home, "dotfiles/claude.json"), "utf8")).toContain(url);
});

test("a dry run prints the entry and writes nothing", async () => {
  const cli = await commandLine({ url: origin });
  const { stdout, stderr } = await cli.run(["connect", "cursor", "--dry-run"]);
  expect(JSON.parse(stdout)).toEqual({ mcpServers: { toolgate: { url } } });
  expect(stderr).toContain("Would add");
  expect(await readdir(cli.home)).toEqual([]);
});

test.each([
  [`{\n  "token": "${key}"\n  "b": 1\n}`, 1, "line 3, is not valid JSON"],
  [Buffer.from("\ufeff{}", "utf16le"), 1, "is not saved as UTF-8"],
  [`{"mcpServers":{"toolgate":{"url":"https://old.example.com","headers":{"a":"${key}"}}}}`, 6, "--force"],
])("a file that can't take the entry is left as it is", async (content, exitCode, message) => {
  const cli = await commandLine({ url: origin });
  const file = join(cli.home, ".claude.json");
  await writeFile(file, content);
  const { code, stderr } = await cli.run(["connect", "claude-code"]);
  expect({ code, stderr }).toEqual({ code: exitCode, stderr: expect.stringContaining(message) });
  expect(stderr).not.toContain(key);
  expect(await readFile(file)).toEqual(Buffer.from(content));
});

test.each([
  [["claude"], "Choose from: claude-code, claude-desktop"],
  [["chatgpt", "--url", "http://localhost:3000"], "calls from its own servers"],
  [["windsurf", "--project"], "no file for one project"],
  [["openclaw", "--file", "openclaw.json"], "writes its own file"],
  [["cursor", "--with-key"], "TOOLGATE_API_KEY, which is not set"],
  [["cursor", "--url", `${url}?api_key=${key}`], "takes only these options"],
  [["cursor", "--key-env", key], "the variable's name"],
])("connect %j says why it can't", async (words, message) => {
  const cli = await commandLine({ url: origin });
  const { code, stderr } = await cli.run(["connect", ...words]);
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(message) });
  expect(stderr).not.toContain(key);
});

test.each([
  [[], { url, transport: "streamable-http", auth: "oauth" }],
  [["--key-env", "MY_KEY"], { url, transport: "streamable-http", headers: { Authorization: "Bearer ${MY_KEY}" } }],
  [["--stdio"], { command: process.execPath, args: [toolgateBin, "stdio", "--url", origin] }],
])("connect openclaw %j gives the client's own command, and writes nothing", async (words, entry) => {
  const cli = await commandLine({ url: origin });
  const { body } = await cli.json(["connect", "openclaw", ...words]);
  expect(body.outcome).toBe("manual");
  expect(JSON.parse(/^openclaw mcp set toolgate '([^']*)'$/.exec(body.configuration)[1])).toEqual(entry);
});

test("a hosted client gets its address and steps", async () => {
  const cli = await commandLine({ url: origin });
  const { stdout } = await cli.run(["connect", "claude.ai"]);
  expect(stdout).toContain(`connectorUrl=${encodeURIComponent(url)}`);
});
