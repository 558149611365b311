import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { inProject, readManifest } from "../lib/project.js";
import { bundle, findEntryPoints } from "./server-bundle.js";

// No code imports these: they arrive as styles and logos.
const copiedPackages = ["tailwindcss", "@iconify-json/logos", "@iconify-json/simple-icons"];

async function findBundledFolders() {
  const { metafile } = await bundle({
    entryPoints: [...Object.values(findEntryPoints()), "app/**/*.ts", "app/**/*.tsx"],
    outdir: "dist",
    splitting: true,
    format: "esm",
    loader: { ".css": "empty" },
    metafile: true,
    logLevel: "error",
  });
  const folders = Object.keys(metafile?.inputs ?? {}).flatMap(
    (file) => /^node_modules\/(?:.*\/node_modules\/)?(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
  );
  return [...new Set([...folders, ...copiedPackages.map((name) => `node_modules/${name}`)])].sort();
}

/** @param {string} folder */
function noticeOf(folder) {
  const { name, version, license = "See below" } = readManifest(folder);
  const files = readdirSync(inProject(folder)).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = files.map((file) => readFileSync(inProject(folder, file), "utf8").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/**
 * The package carries others' code inside its bundles, so it carries their licences.
 * @param {string} file
 */
export async function writeNotices(file) {
  const notices = (await findBundledFolders()).map(noticeOf);
  const heading = "Toolgate's package includes parts of these works.";
  writeFileSync(inProject(file), `${[heading, ...notices].join(`\n\n${"=".repeat(80)}\n`)}\n`);
}
