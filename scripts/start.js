import { pathToFileURL } from "node:url";
import { loadEnvFile } from "./lib/env-file.js";
import { inProject } from "./lib/project.js";
import { runScript } from "./lib/script-error.js";
import { allSteps, prepare } from "./prepare/prepare.js";

// package.json runs this as `exec env THEN=\& node …`. A POSIX shell gives way to Node, which so gets npm's signals and
// arguments. cmd.exe has no `exec`, and should read `&` as "then", which has not been tried.
await runScript(async () => {
  await prepare(allSteps);
  loadEnvFile();
  // In this very process, so that signals reach the server and no wrapper sits idle beside it.
  await import(pathToFileURL(inProject("dist", "main.js")).href);
});
