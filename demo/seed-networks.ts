import { spawn } from "node:child_process";
import { once } from "node:events";
import { inProject } from "@/scripts/lib/project.js";
import type { Api } from "./clients";
import type { Upstreams } from "./upstreams";

/** A real data-plane agent, which reaches nothing but the samples and ends with the demo. */
export async function seedNetworks(owner: Api, url: string, upstreams: Upstreams): Promise<void> {
  const { name, token } = await owner.create_network_agent.mutate({ name: "sample-office" });
  const address = upstreams.urlOf("wiki");
  const args = ["agent", "--url", url, "--allow", new URL(address).host, "--references", "env://SAMPLE_"];
  const env = { NODE_ENV: "production", TOOLGATE_AGENT_TOKEN: token, SAMPLE_KEY: "sample-office-token" } as const;
  const agent = spawn(process.execPath, [inProject("dist", "main.js"), ...args], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.on("exit", () => agent.kill("SIGKILL"));
  // Its first line says that it is connected.
  await Promise.race([once(agent.stdout, "data"), once(agent, "exit")]);
  await owner.add_service.mutate({
    ...{ name: "intranet", display_name: "Intranet (sample)", kind: "mcp", url: address, network_agent: name },
    auth: { type: "bearer", token: "env://SAMPLE_KEY" },
  });
  await owner.create_network_agent.mutate({ name: "sample-factory" });
}
