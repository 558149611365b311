import { runScript } from "./lib/script-error.js";
import { bundleServer } from "./lib/server-bundle.js";

await runScript(bundleServer);
