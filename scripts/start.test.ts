import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "@/test/support/processes";
import { inProject } from "./lib/project.js";

test("`npm start --` passes its arguments on", { timeout: 30_000 }, async () => {
  // With a stand-in for the script, which would build the dashboard.
  const cwd = await temporaryFolder();
  copyFileSync(inProject("package.json"), join(cwd, "package.json"));
  mkdirSync(join(cwd, "scripts"));
  writeFileSync(join(cwd, "scripts/start.js"), "console.log(JSON.stringify(process.argv.slice(2)))");
  const words = ["reset-password", "a b@example.com"];
  expect(JSON.parse(execFileSync("npm", ["start", "--silent", "--", ...words], { cwd }).toString())).toEqual(words);
});
