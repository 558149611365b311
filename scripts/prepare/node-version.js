import { readFileSync } from "node:fs";
import { inProject } from "../lib/project.js";
import { ScriptError } from "../lib/script-error.js";

export function requireSupportedNode() {
  /** @type {unknown} */
  const manifest = JSON.parse(readFileSync(inProject("package.json"), "utf8"));
  const oldest = /** @type {{ engines: { node: string } }} */ (manifest).engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(oldest, "en", { numeric: true }) >= 0) return;
  throw new ScriptError(
    `Toolgate needs Node.js ${oldest} or newer, and this is ${process.versions.node}. Get one at https://nodejs.org.`,
  );
}
