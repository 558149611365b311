import { readManifest } from "../lib/project.js";
import { ScriptError } from "../lib/script-error.js";

export function requireSupportedNode() {
  const oldest = readManifest().engines.node.replace(">=", "");
  if (process.versions.node.localeCompare(oldest, "en", { numeric: true }) >= 0) return;
  throw new ScriptError(
    `Toolgate needs Node.js ${oldest} or newer, and this is ${process.versions.node}. Get one at https://nodejs.org.`,
  );
}
