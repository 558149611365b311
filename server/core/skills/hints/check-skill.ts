import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { megabyte } from "@/server/platform/limits";
import { mapInTurns } from "@/server/platform/pacing";
import { shorten } from "@/server/platform/text";
import { defineOperation, reads } from "../../operations/operation";
import { pathField, readsSkills, skillIdField } from "../fields";
import { parsePath, SKILL_FILE } from "../format/paths";
import { type OpenSkill, openSkill } from "../open-skill";
import { readSkillBytes } from "../store";
import { placeOf, type Tree } from "../tree";
import { loadBatches } from "../work/batches";
import { runTask, taskTurns } from "../work/run-task";
import type { Link } from "./find-links";
import { checkServing, type Hint } from "./format-rules";

const MAX_HINTS = 200;
const MAX_CHECKED_FILE_BYTES = megabyte / 4;
const MAX_CHECKED_BYTES = 2 * megabyte;

const hintsOutput = z.object({
  hints: z.array(
    z.object({
      path: z.string(),
      line: z.int(),
      severity: z.enum(["error", "warning"]).describe("An error breaks the Agent Skills format."),
      message: z.string(),
    }),
  ),
  truncated: z.boolean().describe(`There are over ${MAX_HINTS} hints, or too much Markdown to follow every link.`),
});

/** By a file's digest, so that a check after a save parses only what was saved. */
const knownLinks = new LRUCache<string, Link[]>({ maxSize: 100_000, sizeCalculation: (links) => links.length + 1 });

const isMarkdown = (path: string) => /\.(md|markdown)$/i.test(path);

export const checkSkill = defineOperation({
  name: "check_skill",
  description: "Find where a skill breaks the Agent Skills format, or links to a file that it doesn't have.",
  route: "GET /skills/{skill_id}/hints",
  input: z.strictObject({ skill_id: skillIdField }),
  output: hintsOutput,
  ...readsSkills,
  annotations: reads,
  async run(context, { skill_id }) {
    const open = await openSkill(context, skill_id, "read");
    return taskTurns.take(context, async () => {
      const skillFile = await readSkillBytes(open);
      const faults = await runTask("checkFormat", skillFile, [skillFile]);
      const { links, isPartial } = await loadLinks(open);
      return answer(open.tree, [...faults, ...checkServing(open.skill, faults)], links, isPartial);
    });
  },
});

export const checkSkillDraft = defineOperation({
  name: "check_skill_draft",
  description: "Find the hints that one file of a skill would have with this text. Nothing is saved.",
  route: "POST /skills/{skill_id}/hints",
  input: z.strictObject({ skill_id: skillIdField, path: pathField, content: z.string() }),
  output: hintsOutput,
  ...readsSkills,
  // A draft doesn't fit in the address of a tRPC query.
  annotations: { ...reads, readOnlyHint: false },
  async run(context, { skill_id, content, ...input }) {
    const { tree } = await openSkill(context, skill_id, "read");
    const path = parsePath(input.path);
    const bytes = Buffer.from(content);
    const isPartial = isMarkdown(path) && bytes.length > MAX_CHECKED_FILE_BYTES;
    return taskTurns.take(context, async () => {
      const faults = path === SKILL_FILE ? await runTask("checkFormat", bytes) : [];
      const [links = []] = isMarkdown(path) && !isPartial ? await runTask("findLinks", [bytes]) : [];
      return answer(tree, faults, new Map([[path, links]]), isPartial);
    });
  },
});

async function loadLinks(open: OpenSkill) {
  const markdown = open.tree.files
    .filter(({ path, content }) => content.isText && isMarkdown(path))
    .sort((a, b) => Number(b.path === SKILL_FILE) - Number(a.path === SKILL_FILE));
  let room = MAX_CHECKED_BYTES;
  const checked = markdown.filter(({ content: { size } }) => size <= MAX_CHECKED_FILE_BYTES && (room -= size) >= 0);
  const links = new Map(checked.map(({ path, content }) => [path, knownLinks.get(content.digest)]));
  const unknown = checked.filter(({ path }) => !links.get(path));
  for await (const batch of loadBatches(open, unknown)) {
    const texts = batch.map(({ bytes }) => bytes);
    const found = await runTask("findLinks", texts, texts);
    for (const [index, { file }] of batch.entries()) {
      knownLinks.set(file.content.digest, found[index]);
      links.set(file.path, found[index]);
    }
  }
  return { links, isPartial: checked.length < markdown.length };
}

async function answer(tree: Tree, faults: Hint[], links: Map<string, Link[] | undefined>, isPartial: boolean) {
  const hints = [...faults];
  const all = [...links].flatMap(([path, found = []]) => found.map((link) => ({ path, ...link })));
  await mapInTurns(all, ({ path, target, line }) => {
    const message = hints.length <= MAX_HINTS && faultOfLink(tree, path, target);
    if (message) hints.push({ path, line, severity: "warning", message });
  });
  return { hints: hints.slice(0, MAX_HINTS), truncated: isPartial || hints.length > MAX_HINTS };
}

/** Markdown reads a link from its own file's folder, and the skill format from the skill's. Either will do. */
function faultOfLink(tree: Tree, from: string, target: string): string | undefined {
  const readings = [posix.dirname(from), "."].map((base) => posix.join(base, target).replace(/\/$/, ""));
  const entries = readings.map((path) => tree.get(placeOf(path).key));
  if (readings.some((path, index) => path === "." || entries[index]?.path === path)) return undefined;
  const shown = `"${shorten(target, 200)}"`;
  const alike = entries.find((entry) => entry !== undefined);
  if (alike) return `${shown} is spelled "${alike.path}" in the skill, and would not be found on Linux.`;
  if (/^\.\.(\/|$)/.test(readings[0] ?? "")) return `${shown} is outside the skill, so an agent may not have it.`;
  return `The skill has no ${shown}. Add the file, or correct the link.`;
}
