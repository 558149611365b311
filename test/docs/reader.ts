import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import type { trpcClient } from "@/test/support/clients";
import type { Gateway } from "@/test/support/gateway";
import { temporaryFolder } from "@/test/support/processes";
import { sceneOf } from "@/test/support/scene";
import { root } from "./pages";

export const serverCommand = `"${process.execPath}" "${root}/dist/main.js"`;

export const everydayScopes = ["integrations:read", "tasks:create", "skills:read", "skills:write"];

// curl reaches only the gateway. `toolgate` is the build itself, since `bin/` would read the clone's `.env`.
// `claude` stands in for Claude Code: it lists the tools as it was told to, or with no key, expects to be asked to sign in.
const prelude = `
set -aeuo pipefail
toolgate() { "${process.execPath}" "${root}/dist/quick-start.cjs" "$@"; }
curl() { command curl --connect-to "::127.0.0.1:$PORT" --silent --show-error --write-out '%{stderr}HTTP %{http_code}\\n' "$@"; }
npm() { [[ $1 == link ]]; }
claude() {
  local list='{"jsonrpc":"2.0","id":1,"method":"tools/list"}'
  if [[ $4 == -- ]]; then "\${@:5}" <<<"$list" | grep -c '"search_tools"'; return; fi
  local post=(command curl --silent "$6" --json "$list" -H 'Accept: text/event-stream, application/json')
  if (($# > 6)); then "\${post[@]}" "\${@:7}" | grep -c 'search_tools"'
  else "\${post[@]}" --include | grep -ci '^www-authenticate: .*resource_metadata'; fi
}
`;

/** A line that ends in `# exits with 4` must do that. */
const withExitCodes = (script: string) =>
  script.replace(/^(.+?) +# exits with (\d+).*$/gm, "status=0; $1 || status=$?; [[ $status == $2 ]]");

/** Someone who follows one page, in an organization and a home folder of their own. */
export async function newReader(gateway: Gateway, dashboard: ReturnType<typeof trpcClient>) {
  const { organization_id } = await dashboard.mutate("create_organization", { name: "Readers" });
  await dashboard.mutate("switch_organization", { organization_id });
  const { api_key, error } = await dashboard.mutate("create_key", {
    name: "Docs",
    scopes: ["all"],
    require_confirmation: false,
  });
  expect(error).toBeUndefined();
  const stops: (() => Promise<unknown>)[] = [];
  onTestFinished(async () => void (await Promise.all(stops.map((stop) => stop()))));
  const home = await temporaryFolder();
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    PORT: new URL(gateway.url).port,
    TOOLGATE_URL: gateway.url,
    TOOLGATE_API_KEY: api_key,
    ...gateway.storage.env,
  };

  /** Grants what the consent page offers, and `admin` where the command says to tick it. */
  async function approveLogin(user_code: string, wantsAdmin: boolean) {
    const scopes = wantsAdmin ? [...everydayScopes, "admin"] : undefined;
    const decided = await dashboard.mutate("decide_authorization", {
      user_code,
      organization_id,
      approve: true,
      scopes,
    });
    expect(decided.error).toBeUndefined();
  }

  /** Variables and functions last from one script to the next, as in a terminal. Answers what it printed. */
  async function run(script: string) {
    const hosts = [...script.matchAll(/\w:\/\/(?:[^\s/@"']*@)?([^\s/"']+)/g)].map(([, host]) => host);
    const isOurs = (host: string) => host === new URL(gateway.url).host || host.startsWith("127.0.0.1:");
    expect(
      hosts.filter((host) => !isOurs(host)),
      "hosts with no stand-in",
    ).toEqual([]);
    const state = join(home, ".shell-state");
    const whole = [
      prelude,
      `[[ ! -f ${state} ]] || source ${state}`,
      withExitCodes(script),
      `(export -p; declare -f) > ${state}`,
    ];
    const child = spawn("bash", ["-c", whole.join("\n")], { cwd: home, env, stdio: ["ignore", "pipe", "pipe"] });
    onTestFinished(() => void child.kill());
    let [stdout, stderr] = ["", ""];
    child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => {
      stderr += text;
      const code = /shows the code (\S+)\./.exec(text)?.[1];
      if (code) void approveLogin(code, script.includes("--admin"));
    });
    const [exitCode] = await once(child, "close");
    // A batch or a run that fails is still a 200.
    const failures = `${stdout}\n${stderr}`.match(/^HTTP [^2]\d\d$|"success": ?false|"status": ?"failed"/gm) ?? [];
    expect({ exitCode, failures }, `${script}\n\n${stdout.slice(-1500)}\n${stderr.slice(-1500)}`).toEqual({
      exitCode: 0,
      failures: [],
    });
    return stdout;
  }

  function write(path: string, content: string) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }

  return {
    ...sceneOf(gateway, stops, api_key),
    organization_id,
    api_key,
    dashboard,
    env,
    stops,
    approveLogin,
    run,
    write,
  };
}

export type Reader = Awaited<ReturnType<typeof newReader>>;
