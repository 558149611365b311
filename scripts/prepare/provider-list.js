import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { inProject } from "../lib/project.js";
import { notBuilt } from "./fingerprint.js";

export const providerFolder = "server/providers/builtin/services";
export const providerListFolder = "server/providers/builtin/generated";

/** Generated, so that a new built-in service is one file and no edit anywhere else. */
export function writeProviderList() {
  const files = readdirSync(inProject(providerFolder)).filter((name) => name.endsWith(".ts") && !notBuilt.test(name));
  const imports = files.sort().map((file, index) => `import provider${index} from "../services/${file.slice(0, -3)}";`);
  const list = `export const listed = [${files.map((_, index) => `provider${index}`).join(", ")}];`;
  mkdirSync(inProject(providerListFolder), { recursive: true });
  writeFileSync(inProject(providerListFolder, "list.ts"), [...imports, "", list, ""].join("\n"));
  return Promise.resolve();
}
