import { expect, test } from "vitest";
import { displayArguments, secretsInEnvironment } from "./program-secrets";

test.each([
  ["--api-key abc --port 8080", "--api-key … --port 8080"],
  ["--password=a=b -e DB_TOKEN=abc", "--password=… -e DB_TOKEN=…"],
  ["--header X-Api-Key:abc", "--header X-Api-Key:…"],
  ['--config {"apiKey":"abc","region":"eu"}', '--config {"apiKey":"…","region":"eu"}'],
  ["postgresql://app:p%40ss@db:5432/shop", "postgresql://app:…@db:5432/shop"],
  ["https://tools.example/mcp?token=abc", "https://tools.example/mcp?token=…"],
  ["ghp_R4nd0mT0k3nV4lu3Xy12", "…"],
  ...[
    "-y @modelcontextprotocol/server-sequentialthinking@2026.8.31",
    "mcp-server-sequentialthinking --no-auth --verbose",
    "run -i ghcr.io/github/github-mcp-server:v1.2.3 -e GITHUB_PERSONAL_ACCESS_TOKEN",
    "/srv/toolgate-aB3dE9xY7/files build/Server2Main3App4X5.js",
  ].map((line) => [line, line]),
])("%s is shown as %s", (line, shown) => {
  expect(displayArguments(line.split(" ")).join(" ")).toBe(shown);
});

test("a variable's parts are secrets too, and a plain setting is none", () => {
  const env = { KEY: "line one\r\nline two", DB: "mongodb://app:p%40ss@a,b/shop", DEBUG: "true", LOG_LEVEL: "info" };
  const parts = ["line one", "line two", "p%40ss", "p@ss"];
  expect(new Set(secretsInEnvironment(env))).toEqual(new Set([env.KEY, env.DB, ...parts]));
});
