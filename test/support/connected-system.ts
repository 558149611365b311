import { expect } from "vitest";
import { ToolgateError } from "@/server/platform/errors";
import { socketGuard } from "@/server/platform/outbound/socket-guard";
import type { Site } from "@/server/providers/connectors/connector";
import { placeCredential } from "@/server/providers/credential";
import type { sceneOf } from "./scene";

let count = 0;

/** Calls the tools of one kind of connector through the gateway, and remembers which have succeeded. */
export async function connectorScene(scene: ReturnType<typeof sceneOf>, kind: string) {
  const agent = await scene.addAgent({ require_confirmation: false, rate_limit_per_minute: 100_000 });
  const succeeded = new Set<string>();
  const settings = (service: object) => ({
    name: `${kind}${++count}`,
    kind,
    allow_private_network: true,
    default_access: "everyone",
    ...service,
  });

  async function connect(service: object) {
    const { name, warnings } = await scene.created("POST /services", settings(service));
    const run = (action: string, args: object = {}, more: object = {}) =>
      agent.run(`${name}_${action}`, args, { max_response_chars: 500_000, ...more });

    async function answer(action: string, args: object = {}, more: object = {}) {
      const reply = await run(action, args, more);
      expect(reply.status, reply.text).toBe(200);
      succeeded.add(action);
      return reply.body;
    }

    return {
      name,
      warnings,
      run,
      answer,
      result: async (action: string, args: object = {}) => (await answer(action, args)).result,
      error: async (action: string, args: object = {}) => (await run(action, args)).body.error,
      /** Expects to be asked for confirmation, and gives it. */
      async write(action: string, args: object) {
        const asked = await run(action, args);
        expect(asked.body.status, asked.text).toBe("confirmation_required");
        return (await answer(action, args, { confirm_token: asked.body.error.details.confirm_token })).result;
      },
      async uncalledTools() {
        const { tools } = (await agent.rest(`GET /services/${name}/tools?limit=100`)).body;
        expect(tools.length).toBeGreaterThan(0);
        return tools
          .map((tool: { source_name: string }) => tool.source_name)
          .filter((action: string) => !succeeded.has(action));
      },
    };
  }

  return {
    agent,
    connect,
    /** Why the gateway won't add such a service. */
    refusalOf: async (service: object) => (await scene.admin("POST /services", settings(service))).body.error,
  };
}

/** For a connector used with no gateway. Loopback is open to it, but for the hosts that `refuses` picks. */
export function siteOf(address: string, refuses: (host: string, port: number) => boolean): Site {
  const guard = socketGuard(true);
  const check = (host: string, port: number) => {
    if (refuses(host, port)) throw new ToolgateError("ADDRESS_NOT_ALLOWED", `${host}:${port} is refused.`);
    guard.check(host, port);
  };
  const http = () => expect.unreachable("This system is not reached over HTTP.");
  return {
    address,
    credential: undefined,
    placement: placeCredential(undefined),
    policy: {},
    guard: { ...guard, check },
    http,
  };
}
