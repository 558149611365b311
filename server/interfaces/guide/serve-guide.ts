import { hash } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { methodNotAllowed } from "../http/messages";
import { agentSkill, skillName, skillSummary } from "./agent-skill";

const skillsFolder = "/.well-known/agent-skills";
const skillPath = `${skillsFolder}/${skillName}/SKILL.md`;

/** As the Agent Skills discovery draft has it, in the version that installers read. */
function skillIndex(url: string): string {
  const digest = `sha256:${hash("sha256", agentSkill(url))}`;
  return JSON.stringify({
    $schema: "https://schemas.agentskills.io/discovery/0.2.0/schema.json",
    skills: [{ name: skillName, type: "skill-md", description: skillSummary, url: skillPath, digest }],
  });
}

const overview = (url: string) => `# Toolgate

> A gateway that gives AI agents governed access to one organization's tools. Search for a tool, then run it.

Send a key as \`Authorization: Bearer KEY\`. An MCP client needs none: it signs its user in with OAuth. Only an admin's invitation or single sign-on makes an account.

## Guide

- [SKILL.md](${url}/SKILL.md): how to find and run tools, and when to ask your user. Install it as a skill

## Endpoints

- [MCP](${url}/mcp): Streamable HTTP
- [REST](${url}/api/v1/openapi.json): the description of every route under /api/v1

## Getting a key

- [Keys](${url}/keys): a signed-in person makes one here
- [Connect](${url}/connect): the settings for each client
- [OAuth metadata](${url}/.well-known/oauth-authorization-server): for a program, the device flow gets a token that its user approves in a browser
`;

const skillFile = { type: "text/markdown; charset=utf-8", write: agentSkill };

const documents = new Map([
  ["/SKILL.md", skillFile],
  ["/skill.md", skillFile],
  [skillPath, skillFile],
  [`${skillsFolder}/index.json`, { type: "application/json", write: skillIndex }],
  ["/llms.txt", { type: "text/plain; charset=utf-8", write: overview }],
]);

/** Answers whether the path is the guide's. It needs no key, since it is how an agent learns to get one. */
export function serveGuide(
  publicUrl: string,
  request: IncomingMessage,
  response: ServerResponse,
  path: string,
): boolean {
  const document = documents.get(path);
  if (!document) return false;
  if (request.method !== "GET" && request.method !== "HEAD") throw methodNotAllowed(request, ["GET", "HEAD"]);
  const text = document.write(publicUrl);
  response.writeHead(200, {
    "content-type": document.type,
    "content-length": Buffer.byteLength(text),
    "cache-control": "no-cache",
    "x-content-type-options": "nosniff",
  });
  response.end(text);
  return true;
}
