import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { Command } from "commander";
import { expect, test, vi } from "vitest";
import { namedCommands } from "@/server/interfaces/cli/commands";
import { findOperation, readManifest } from "@/server/interfaces/cli/operations/manifest";
import { defineOperationCommand } from "@/server/interfaces/cli/operations/operation-command";
import { addSharedOptions } from "@/server/interfaces/cli/shared-options";
import { operationSections } from "@/server/core/operations/all-operations";
import { providers } from "@/server/providers/builtin/providers";
import { readPages, root, wordsInCode } from "./pages";
import { variables } from "./variables";

// The command looks for its manifest beside itself, which from the source is the wrong folder.
vi.mock("@/server/interfaces/cli/operations/manifest", () => {
  const manifest = JSON.parse(readFileSync(new URL("../../dist/commands.json", import.meta.url), "utf8"));
  const find = (name) => manifest.find((operation) => operation.name === name);
  return { readManifest: () => manifest, findOperation: find, requireOperation: find };
});

const pages = readPages();
/** The changelog also names what is gone, and the moving guides what other products have. */
const ofToday = pages.filter(({ path }) => path !== "CHANGELOG.md");
const ofToolgate = ofToday.filter(({ path }) => !path.includes("moving-from-"));

/** Each match in the pages' code spans and blocks. */
function mentions(pattern: RegExp, among = ofToday) {
  const found = among.flatMap(({ path, spans, blocks }) =>
    [...spans, ...blocks.map(({ text }) => text.replaceAll("\\\n", " "))].flatMap((text) =>
      [...text.matchAll(pattern)].map((match) => ({ path, match })),
    ),
  );
  expect(found.length).toBeGreaterThan(0);
  return found;
}

const unknown = (pattern: RegExp, exists: (match: RegExpExecArray) => boolean, among = ofToday) =>
  mentions(pattern, among).flatMap(({ path, match }) => (exists(match) ? [] : `${path}: ${match[0]}`));

const targetsOf = ({ path, links }) =>
  links
    .filter((link) => !/^[a-z]+:/.test(link))
    .map((link) => {
      const [file, anchor] = link.split("#");
      return { link, anchor, file: file ? posix.join(posix.dirname(path), file) : path };
    });

test("every link and anchor leads somewhere", () => {
  const leads = ({ file, anchor }) =>
    anchor ? pages.find(({ path }) => path === file)?.anchors.includes(anchor) : existsSync(join(root, file));
  const broken = pages.flatMap((page) =>
    targetsOf(page).flatMap((one) => (leads(one) ? [] : `${page.path}: ${one.link}`)),
  );
  expect(broken).toEqual([]);
});

test("every page is in the README or the index", () => {
  const listed = pages.filter(({ path }) => path.endsWith("README.md")).flatMap(targetsOf);
  expect(pages.map(({ path }) => path).filter((path) => !listed.some(({ file }) => file === path))).toEqual([]);
});

async function commandNamed(name: string) {
  const command = new Command(name);
  const operation = findOperation(name.replaceAll("-", "_"));
  if (namedCommands[name]) (await namedCommands[name].load())(command);
  else if (operation) defineOperationCommand(command, operation);
  else return undefined;
  if (!namedCommands[name]?.isLocal) addSharedOptions(command);
  return command;
}

test("every command and flag exists", async () => {
  const faults = [];
  const commandLine = /(?<=^|^npx |[=(|]\S* ?|-- )toolgate ([a-z][\w-]*)(?![\w.-])([^|#)\n]*)/gm;
  for (const { path, match } of mentions(commandLine)) {
    const words = match[2]
      .replace(/'[^']*'|"[^"]*"/g, "")
      .trim()
      .split(/\s+/);
    const named = await commandNamed(match[1]);
    const command = named?.commands.length && words[0] ? named.commands.find((one) => one.name() === words[0]) : named;
    const flags = ["--help", ...(command?.options.map(({ long }) => long) ?? [])];
    if (!command || words.some((word) => word.startsWith("--") && !flags.includes(word.split("=")[0])))
      faults.push(`${path}: ${match[0]}`);
  }
  expect(faults).toEqual([]);
});

test("every npm script exists", () => {
  const { scripts } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  expect(unknown(/npm run ([\w:-]+)/g, ([, name]) => name in scripts)).toEqual([]);
});

test("every variable exists", () => {
  const forTests = ["server", "scripts", "test/support", "e2e"].flatMap((folder) =>
    wordsInCode(folder, /TOOLGATE_TEST_\w+/g, { withTests: true }),
  );
  const names = [...variables.map(([name]) => name), ...forTests];
  expect(unknown(/\bTOOLGATE_\w+/g, ([name]) => names.includes(name))).toEqual([]);
});

/** Under `/api/v1` or with no prefix, but no operation's. */
const otherRoutes = [
  /^\/(configuration\.schema|openapi)\.json$/,
  /^\/auth\/device\/(code|token)$/,
  /^\/(api\/(?!v1)|oauth\/|scim\/|mcp|metrics|\.well-known)/,
];

function isRoute(method: string | undefined, written: string) {
  const segments = written.replace(/^\/api\/v1/, "").split("/");
  const fits = (path: string) => {
    const own = path.split("/");
    const cut = segments.indexOf("…");
    if (cut === -1 && own.length !== segments.length) return false;
    return segments
      .slice(0, cut === -1 ? undefined : cut)
      .every((one, at) => own[at] === one || own[at]?.startsWith("{"));
  };
  return (
    readManifest().some((route) => route.method === (method ?? route.method) && fits(route.path)) ||
    otherRoutes.some((route) => route.test(segments.join("/")))
  );
}

test("every route exists", () => {
  const route = /^(GET|POST|PUT|PATCH|DELETE) (\/[^\s?]*)|(?<=^|:3000|TOOLGATE_URL)(\/api\/v1\/[^\s?"']+)/g;
  expect(unknown(route, ([, method, path, whole]) => isRoute(method, path ?? whole), ofToolgate)).toEqual([]);
});

test("every tool and operation exists", () => {
  const operations = Object.values(operationSections).flat();
  const builtIn = [...providers.values()].flatMap(({ name, tools }) => tools.map(({ action }) => `${name}_${action}`));
  // A field may start as a tool does, as `start_time` and `confirm_token` do.
  const inCode = wordsInCode("server", /\b[a-z]+(_[a-z0-9]+)+\b/g);
  const examples = ["get_ovens_by_id"];
  const known = new Set([...operations.map(({ name }) => name), ...builtIn, ...inCode, ...examples]);
  const starts = [...new Set([...operations.map(({ name }) => name.split("_")[0]), ...providers.keys()])];
  const name = new RegExp(
    `^(${starts.join("|")})_[a-z0-9_]+$|\\b(${[...providers.keys()].join("|")})_[a-z_]+[a-z]\\b`,
    "g",
  );
  expect(unknown(name, ([word]) => known.has(word), ofToolgate)).toEqual([]);
});
