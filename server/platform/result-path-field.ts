import { z } from "zod";
import { parseResultPath } from "./result-path";

// Apart from the parser, which pages load without zod.
export const pathField = z
  .string()
  .trim()
  .max(2000)
  .refine(parseResultPath, 'must be a path such as items[].name, items[3] or ["an.odd key"]');
