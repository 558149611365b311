import { existsSync } from "node:fs";
import { inProject } from "./project.js";
import { ScriptError } from "./script-error.js";

/** Variables that are already set win over the file's. */
export function loadEnvFile() {
  const file = inProject(".env");
  const authorities = process.env.NODE_EXTRA_CA_CERTS;
  if (existsSync(file)) process.loadEnvFile(file);
  if (process.env.NODE_EXTRA_CA_CERTS !== authorities)
    throw new ScriptError("Node reads NODE_EXTRA_CA_CERTS before .env is loaded. Set it in the environment instead.");
}
