import { runScript } from "./lib/script-error.js";
import { bundleServer } from "./prepare/server-bundle.js";

await runScript(bundleServer);
