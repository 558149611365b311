// npm run build [-- --clean]
import { rmSync } from "node:fs";
import { inProject } from "./lib/project.js";
import { runScript } from "./lib/script-error.js";
import { allSteps, prepare } from "./prepare/prepare.js";

await runScript(async () => {
  // A build leaves old chunks behind, for servers that are still running.
  if (process.argv.includes("--clean")) rmSync(inProject("dist"), { recursive: true, force: true });
  await prepare(allSteps);
});
