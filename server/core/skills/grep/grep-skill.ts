import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import { defineOperation, reads } from "../../operations/operation";
import { readsSkills, skillIdField, skillTool } from "../fields";
import { type OpenSkill, openSkill } from "../open-skill";
import { type FileEntry, placeOf } from "../tree";
import { loadBatches } from "../work/batches";
import { runTask, taskTurns } from "../work/run-task";
import type { Query } from "./patterns";
import { type Match, MAX_SHOWN_LINE_CHARACTERS, type Place } from "./search-lines";

/** After this a search answers what it has, with a cursor. */
const SEARCH_BUDGET_MS = 10_000;

const writeCursor = (version: number, { path, line }: Place) =>
  Buffer.from(`${version} ${line} ${path}`).toString("base64url");

function readCursor(cursor: string, version: number): Place {
  const [, cursorVersion, line, path] = /^(\d+) (\d+) (.+)$/.exec(Buffer.from(cursor, "base64url").toString()) ?? [];
  if (!path) throw new ToolgateError("INVALID_CURSOR", "`cursor` is no `next_cursor` of grep_skill. Leave it out.");
  if (Number(cursorVersion) !== version)
    throw new ToolgateError("CURSOR_EXPIRED", "The skill has changed since that page. Search again without `cursor`.");
  return { path, line: Number(line) };
}

export const grepSkill = defineOperation({
  name: "grep_skill",
  description: "Search a skill's text files, SKILL.md too, line by line. To find a skill, use list_skills.",
  route: "GET /skills/{skill_id}/grep",
  input: z.strictObject({
    skill_id: skillIdField,
    pattern: z
      .string()
      .min(1)
      .max(limits.searchQueryCharacters)
      .refine((text) => !/[\r\n]/.test(text), "must be one line, since each line is searched by itself")
      .describe("An RE2 regular expression."),
    path_glob: z.string().trim().max(256).default("").describe("Such as references/*.md. Empty for all files."),
    case_sensitive: z.boolean().default(false),
    literal: z.boolean().default(false).describe("Takes `pattern` as plain text."),
    limit: z.int().min(1).max(1000).default(100),
    cursor: z.string().trim().max(2048).optional(),
  }),
  output: z.object({
    skill_id: z.string(),
    matches: z.array(
      z.object({
        path: z.string(),
        line: z.int(),
        column: z.int(),
        text: z.string(),
        text_truncated: z.literal(true).optional().describe(`Cut to ${MAX_SHOWN_LINE_CHARACTERS} around the match.`),
      }),
    ),
    truncated: z.boolean(),
    next_cursor: z.string().optional(),
    text_files: z.int().describe("How many `path_glob` takes in."),
    skipped_binary_files: z.int(),
  }),
  ...readsSkills,
  ...skillTool,
  annotations: reads,
  async run(context, { skill_id, path_glob: glob, limit, cursor, ...query }) {
    const open = await openSkill(context, skill_id, "read");
    const from = cursor ? readCursor(cursor, open.version) : undefined;
    return taskTurns.take(context, async () => {
      const { files } = open.tree;
      const paths = new Set(await runTask("selectPaths", { query, glob, paths: files.map(({ path }) => path) }));
      const texts = files.filter(({ path, content }) => content.isText && paths.has(path));
      const { matches, next } = await search(open, texts, query, limit, from);
      return {
        skill_id,
        matches,
        truncated: next !== undefined,
        next_cursor: next && writeCursor(open.version, next),
        text_files: texts.length,
        skipped_binary_files: paths.size - texts.length,
      };
    });
  },
});

async function search(open: OpenSkill, texts: FileEntry[], query: Query, limit: number, from?: Place) {
  const deadline = performance.now() + SEARCH_BUDGET_MS;
  const firstKey = from ? placeOf(from.path).key : "";
  const matches: Match[] = [];
  const remaining = texts.filter(({ key }) => key >= firstKey);
  for await (const batch of loadBatches(open, remaining)) {
    const files = batch.map(({ file: { path }, bytes }) => ({
      path,
      bytes,
      line: path === from?.path ? from.line : 1,
    }));
    const job = { query, files, limit: limit - matches.length, budgetMs: deadline - performance.now() };
    const moved = files.map(({ bytes }) => bytes);
    const found = await runTask("searchLines", job, moved);
    matches.push(...found.matches);
    if (found.next) return { matches, next: found.next };
  }
  return { matches };
}
