import { readdirSync } from "node:fs";
import { inProject } from "@/scripts/lib/project";

/** Every page's path, such as `/groups/[id]`. */
export const pagePaths = readdirSync(inProject("app"), { recursive: true, encoding: "utf8" })
  .map((file) => `/${file.replaceAll("\\", "/")}`)
  .filter((file) => file.endsWith("/page.tsx"))
  .map((file) => file.replace(/\/\(\w+\)|\/page\.tsx$/g, "") || "/")
  .sort();

/** The thing that a path's parameter names, by what comes before it. */
export const thingsInPaths: Record<string, string | undefined> = {
  groups: "group_id",
  members: "user_id",
  runs: "workflow_execution_id",
  services: "service",
  skills: "skill_id",
  tools: "tool_name",
  workflows: "workflow_id",
};

/** Some pages, such as that for signing in, send on whoever is signed in. */
export async function loadPage(address: string, cookie: string): Promise<void> {
  const reply = await fetch(address, { headers: { cookie }, redirect: "manual" });
  await reply.arrayBuffer();
  if (reply.status >= 400) throw new Error(`HTTP ${reply.status}`);
}
