import { createSerializer, parseAsBoolean, parseAsString, parseAsStringLiteral, createParser } from "nuqs/server";
import { fileUrl } from "@/components/api/files";
import { pageInput, pageParam } from "@/components/api/paging";
import { skillFile } from "./paths";

const parseAsOrdinal = createParser({ parse: pageParam.parse, serialize: String });

export const skillParams = {
  tab: parseAsStringLiteral(["files", "search", "hints", "history"]).withDefault("files"),
  file: parseAsString.withDefault(skillFile),
  line: parseAsOrdinal,
  view: parseAsStringLiteral(["source", "split", "preview"]),
  q: parseAsString.withDefault(""),
  regex: parseAsBoolean.withDefault(false),
  case: parseAsBoolean.withDefault(false),
  revision: parseAsOrdinal,
  page: pageParam,
};

export const skillFileHref = (skillId: string, file: string) =>
  createSerializer(skillParams)(`/skills/${skillId}`, { file });

/** `cacheKey` only keeps the browser from showing a copy that it has of an older file. */
export const rawFileUrl = (skillId: string, path: string, cacheKey: string | number) =>
  fileUrl(`/skills/${skillId}/raw`, { path, cache_key: cacheKey });

export const skillInput = (skillId: string) => ({ skill_id: skillId, include_files: false });

const folderPageSize = 250;

/** `page` counts from 0. */
export const folderInput = (skillId: string, path: string, page = 0) => ({
  skill_id: skillId,
  path,
  limit: folderPageSize,
  offset: page * folderPageSize,
});

export const revisionListInput = (skillId: string, page: number) => ({ skill_id: skillId, ...pageInput(page) });

export const revisionInput = (skillId: string, version: number, page = 1) => ({
  skill_id: skillId,
  version,
  ...pageInput(page),
});

export function searchInput(skillId: string, search: { q: string; regex: boolean; case: boolean }) {
  return { skill_id: skillId, pattern: search.q, literal: !search.regex, case_sensitive: search.case };
}
