import { runScript } from "./lib/script-error.js";
import { allSteps, prepare } from "./prepare/prepare.js";

await runScript(async () => {
  await prepare(allSteps);
  const { register } = await import("tsx/esm/api");
  register();
  await import("../demo/screenshots.js");
});
