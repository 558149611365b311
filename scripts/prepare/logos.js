import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { inProject } from "../lib/project.js";
import { ScriptError } from "../lib/script-error.js";
import { notBuilt } from "./fingerprint.js";
import { providerFolder } from "./provider-list.js";

const listFiles = ["server/core/directory/vendors.ts", "server/providers/connectors/kinds.ts"];
export const logoSources = [providerFolder, ...listFiles];
export const logoFolder = "public/logos";

/** @typedef {{ width?: number, height?: number }} Size */
/** @typedef {Size & { icons: Record<string, (Size & { body: string }) | undefined> }} IconSet */

/** @param {string} name */
function readIconSet(name) {
  /** @type {unknown} */
  const set = JSON.parse(readFileSync(inProject("node_modules/@iconify-json", name, "icons.json"), "utf8"));
  return /** @type {IconSet} */ (set);
}

/** Copies out only the icons that a `logo: "set:name"` asks for: the two sets weigh 12 MB. */
export function writeLogos() {
  const providerFiles = readdirSync(inProject(providerFolder)).filter(
    (name) => name.endsWith(".ts") && !notBuilt.test(name),
  );
  const sets = new Map(["logos", "simple-icons"].map((name) => [name, readIconSet(name)]));
  rmSync(inProject(logoFolder), { recursive: true, force: true });
  for (const name of sets.keys()) mkdirSync(inProject(logoFolder, name), { recursive: true });

  for (const file of [...listFiles, ...providerFiles.map((name) => `${providerFolder}/${name}`)]) {
    const named = readFileSync(inProject(file), "utf8").matchAll(/\blogo: "([\w-]+):([\w-]+)"/g);
    for (const [, setName = "", name = ""] of named) {
      const set = sets.get(setName);
      const icon = set?.icons[name];
      if (!icon)
        throw new ScriptError(`${file} names the logo ${setName}:${name}, which is not in logos or simple-icons.`);
      const { width = set.width ?? 16, height = set.height ?? 16, body } = icon;
      const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}">${body}</svg>\n`;
      writeFileSync(inProject(logoFolder, setName, `${name}.svg`), svg);
    }
  }
  return Promise.resolve();
}
