import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { chromium } from "@playwright/test";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connectMcp, signIn } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { sceneOf } from "@/test/support/scene";
import { inProject, projectRoot, readManifest } from "./lib/project.js";

const scratch = mkdtempSync(join(tmpdir(), "toolgate-package-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** The paths of other versions of Node.js to run the package with. */
const otherNodes = process.env.TOOLGATE_TEST_NODES?.split(delimiter) ?? [];

const driverEnv = {
  npm_config_better_sqlite3_local_prebuilds: scratch,
  // A port that nothing may listen on, so that a binary which is not in that folder is compiled and not downloaded.
  npm_config_better_sqlite3_binary_host: "http://127.0.0.1:0",
};
// `npm test` hands down settings that name this project.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^npm_(?!config_(registry|cache)$)|^NODE_ENV$/.test(name),
);
const env = { ...Object.fromEntries(inherited), ...driverEnv };

async function run(cwd, program, ...args) {
  return (await promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 })).stdout;
}

let packed;

beforeAll(async () => {
  // This clone's driver stands in for the prebuilt one, which saves minutes of compiling.
  const { version } = readManifest("node_modules/better-sqlite3");
  const prebuilt = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  await run(
    inProject("node_modules/better-sqlite3"),
    "tar",
    "czf",
    join(scratch, prebuilt),
    "build/Release/better_sqlite3.node",
  );
  [packed] = JSON.parse(await run(projectRoot, "npm", "pack", "--json", "--pack-destination", scratch));
});

async function browse(url) {
  const browser = await chromium.launch({ executablePath: process.env.TOOLGATE_TEST_BROWSER || undefined });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const cookies = (await signIn(url)).split("; ").map((cookie) => cookie.split("="));
  await page.context().addCookies(cookies.map(([name, value]) => ({ name, value, url })));
  const faults = [];
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  return { page, faults };
}

async function useAsInstalled(node, prefix, packageFolder) {
  const toolgate = join(prefix, "toolgate");
  const gateway = await startGateway({ command: [node, toolgate], env: driverEnv });
  const stops = [() => gateway.stop()];
  onTestFinished(() => Promise.all(stops.map((stop) => stop())));
  expect(gateway.output()).not.toMatch(/Building|Installing/);

  const scene = sceneOf(gateway, stops);
  const { name } = await scene.addService();
  const agent = await scene.addAgent();
  const tool_name = `${name}_echo`;
  const operator = await scene.addPerson({ role: "owner" });
  const limit = { field_name: "message", policy_type: "max_length", policy_value: { value: 5 } };
  await operator.dashboard.mutate("set_tool_parameter_policy", { target_user_id: agent.user_id, tool_name, ...limit });

  const { call } = await connectMcp(gateway.url, agent.api_key);
  expect((await call("search_tools", { query: "echoing a mesage" })).tools[0].name).toBe(tool_name);
  expect((await call("execute_tool", { tool_name, arguments: { message: "hello" } })).status).toBe("success");
  const refused = await call("execute_tool", { tool_name, arguments: { message: "too long" } });
  expect(refused.error.code).toBe("POLICY_VIOLATION");

  const signedIn = { PATH: dirname(node), TOOLGATE_URL: gateway.url, TOOLGATE_API_KEY: agent.api_key };
  const { stdout } = await promisify(execFile)(toolgate, ["call", tool_name, "message=howdy"], { env: signedIn });
  expect(stdout).toContain("howdy");

  const { page, faults } = await browse(gateway.url);
  await page.goto(`${gateway.url}/services`);
  await page.getByRole("link", { name: "Logs", exact: true }).click();
  await page.getByRole("main").getByText(tool_name).first().waitFor();
  expect(faults).toEqual([]);

  // Most of the server loads on first use, which is when a library that the package lacks would show.
  const loadAll = `for (const file of fs.readdirSync(".")) if (/^chunk.*js$/.test(file)) await import("./" + file); process.exit();`;
  await run(join(packageFolder, "dist"), node, "--input-type=module", "--eval", `import fs from "node:fs"; ${loadAll}`);
}

test("the package holds the build and others' licences, and no source, test or setting", () => {
  const paths = packed.files.map(({ path }) => path);
  expect(paths.filter((path) => /^(server|\.env|\.next\/cache)|\.(map|test\.ts)$/.test(path))).toEqual([]);
  expect(paths.filter((path) => path.startsWith("dist/")).length).toBe(
    readdirSync(inProject("dist")).filter((file) => !file.endsWith(".map")).length,
  );
  const notices = readFileSync(inProject("THIRD-PARTY-NOTICES.txt"), "utf8");
  for (const name of ["undici", "@codemirror/view", "@fontsource-variable/inter"])
    expect(notices).toContain(`\n${name} `);
  expect(paths).toContain("THIRD-PARTY-NOTICES.txt");
});

test.each([process.execPath, ...otherNodes])("installed from a tarball, it runs on %s", async (node) => {
  const prefix = mkdtempSync(join(scratch, "global-"));
  await run(
    scratch,
    "npm",
    "install",
    "--global",
    "--prefix",
    prefix,
    "--prefer-offline",
    join(scratch, packed.filename),
  );
  await useAsInstalled(node, join(prefix, "bin"), join(prefix, "lib/node_modules/toolgate"));
});

test("installed from a git URL, it runs", async () => {
  // The files as they are now, committed or not.
  const repository = join(scratch, "toolgate.git");
  const git = (...args) => run(projectRoot, "git", "--git-dir", repository, "--work-tree", ".", ...args);
  await run(scratch, "git", "init", "--bare", repository);
  await git("add", "--all");
  await git(
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--no-gpg-sign",
    "--message",
    "Snapshot",
  );

  const project = join(scratch, "project");
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");
  await run(project, "npm", "install", "--prefer-offline", `git+file://${repository}`);
  await useAsInstalled(process.execPath, join(project, "node_modules/.bin"), join(project, "node_modules/toolgate"));
});
