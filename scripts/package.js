// npm runs this before it packs, whether for a tarball or for an install from a git URL, and after `npm install`.
import { runScript } from "./lib/script-error.js";
import { packageSteps, prepare } from "./prepare/prepare.js";

await runScript(() => prepare(packageSteps));
