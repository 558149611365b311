import { posix } from "node:path";
import { expect, test } from "vitest";
import { findClient } from "./clients";
import { plainHttpWarning, whyUnreachable } from "./reach";
import { userFileParts } from "./user-file";

test.each([
  ["VS Code", "vscode"],
  [" Claude_Code ", "claude-code"],
  ["claude.ai", "claude-ai"],
  ["gemini", "gemini-cli"],
  ["claude", undefined],
])("%s names the client %s", (typed, id) => {
  expect(findClient(typed)?.id).toBe(id);
});

test.each([
  ["claude-desktop", "darwin", {}, "/me/Library/Application Support/Claude/claude_desktop_config.json"],
  ["claude-desktop", "win32", { APPDATA: "/roaming" }, "/roaming/Claude/claude_desktop_config.json"],
  ["vscode", "linux", { XDG_CONFIG_HOME: "" }, "/me/.config/Code/User/mcp.json"],
  ["vscode", "freebsd", { XDG_CONFIG_HOME: "/xdg" }, "/xdg/Code/User/mcp.json"],
  ["claude-code", "linux", { CLAUDE_CONFIG_DIR: "/work" }, "/work/.claude.json"],
  ["codex", "linux", { CODEX_HOME: "/work" }, "/work/config.toml"],
  ["gemini", "linux", { GEMINI_CLI_HOME: "/work" }, "/work/.gemini/settings.json"],
])("%s on %s with %o keeps its servers in %s", (client, platform, env, path) => {
  expect(posix.join(...userFileParts(findClient(client).file.user, { platform, home: "/me", env }))).toBe(path);
});

test.each([
  ["http://localhost:3000", "own machine"],
  ["https://[::1]", "own machine"],
  ["https://10.1.2.3", "private network"],
  ["https://gateway", "private network"],
  ["https://gateway.corp.internal", "private network"],
  ["http://gateway.example.com", "not HTTPS"],
])("a hosted client can't reach %s", (address, reason) => {
  expect(whyUnreachable(findClient("chatgpt"), address)).toContain(reason);
  expect(whyUnreachable(findClient("cursor"), address)).toBeUndefined();
});

test("public HTTPS suits every client, and plain HTTP only suits loopback", () => {
  expect(whyUnreachable(findClient("claude.ai"), "https://gateway.example.com")).toBeUndefined();
  expect(plainHttpWarning("http://127.0.0.1:3000")).toBeUndefined();
  expect(plainHttpWarning("http://gateway")).toContain("unencrypted");
});

test("install links carry the entry that their editors read", () => {
  const url = "https://gateway.example.com/mcp?a=~~~";
  const cursor = new URL(findClient("cursor").installLink("toolgate", url)).searchParams;
  expect([cursor.get("name"), JSON.parse(atob(cursor.get("config")))]).toEqual(["toolgate", { url }]);
  const { search } = new URL(findClient("vscode").installLink("toolgate", url));
  expect(JSON.parse(decodeURIComponent(search.slice(1)))).toEqual({ name: "toolgate", type: "http", url });
});
