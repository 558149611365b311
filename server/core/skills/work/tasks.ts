import { searchLines, selectPaths } from "../grep/search-lines";
import { findLinks } from "../hints/find-links";
import { checkFormat } from "../hints/format-rules";

/** Work on a skill's text that can take seconds. Each is pure, and takes one argument that can cross threads. */
export const tasks = {
  selectPaths,
  searchLines,
  checkFormat,
  findLinks: (files: Uint8Array[]) => files.map(findLinks),
};

export type Tasks = typeof tasks;
