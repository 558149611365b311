import { existsSync } from "node:fs";
import { inProject } from "./project.js";

/** Variables that are already set win over the file's. */
export function loadEnvFile() {
  const file = inProject(".env");
  if (existsSync(file)) process.loadEnvFile(file);
}
