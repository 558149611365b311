// npm test [-- <suite> [arguments for its runner]]
import { runTool } from "./lib/run-command.js";
import { runScript, ScriptError } from "./lib/script-error.js";
import { provideBrowser } from "./lib/test-browser.js";
import { allSteps, prepare, serverSteps } from "./prepare/prepare.js";

/** @param {string[]} args */
function runVitest(args) {
  // A NODE_ENV of "production" in the shell would otherwise change what the tests load.
  return runTool("vitest", ["run", ...args], { env: { NODE_ENV: "test" } });
}

/** @param {string[]} args */
async function runPlaywright(args) {
  await runTool("playwright", ["test", ...args], { env: { TOOLGATE_TEST_BROWSER: await provideBrowser() } });
}

await runScript(async () => {
  const [suite, ...args] = process.argv.slice(2);
  if (suite !== undefined && !["unit", "integration", "browser", "servers", "package"].includes(suite)) {
    throw new ScriptError(
      `There is no suite named ${suite}. Run npm test, or npm test -- unit, integration, browser, servers or package.`,
    );
  }
  await prepare(suite === "unit" ? serverSteps : allSteps);
  if (suite === "package") process.env.TOOLGATE_TEST_BROWSER = await provideBrowser();
  if (suite !== "browser")
    await runVitest(suite ? ["--project", suite, ...args] : ["--project", "unit", "--project", "integration"]);
  if (suite === "browser" || !suite) await runPlaywright(args);
});
