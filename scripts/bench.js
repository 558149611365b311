import { runScript } from "./lib/script-error.js";
import { dependencies } from "./prepare/dependencies.js";
import { prepare } from "./prepare/prepare.js";

await runScript(async () => {
  await prepare([dependencies]);
  const { register } = await import("tsx/esm/api");
  register();
  const { runBenchmark } = await import("../bench/benchmark.js");
  await runBenchmark(process.argv.slice(2));
});
