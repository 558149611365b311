import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { memberOf, type JsonObject } from "@/server/platform/json";
import { quoted } from "@/server/platform/text";
import type { CatalogTool } from "../catalog/catalog";
import type { OperationContext } from "../operations/operation";
import { savedDefaultsOf } from "./layers";
import { resolveDefaults } from "./resolve-defaults";

export const skippedShape = z.object({ name: z.string(), reason: z.string() });
export type SkippedDefault = z.output<typeof skippedShape>;

export interface Filled {
  args: JsonObject;
  /** The arguments that were filled in. */
  applied: string[];
  /** Defaults for arguments that the call left out, which this tool's schema refuses. */
  skipped?: SkippedDefault[];
}

/** Fills only what the tool declares and the call leaves out. Models send `null` or `""` for what they mean to. */
export async function fillDefaults(context: OperationContext, tool: CatalogTool, args: JsonObject): Promise<Filled> {
  const saved = await savedDefaultsOf(context);
  const resolved = saved && resolveDefaults(saved, context.caller, tool);
  if (!resolved) return { args, applied: [] };
  const isOmitted = ([name]: [string, unknown]) => (memberOf(args, name) ?? "") === "";
  const filled = [...resolved.values].filter(isOmitted);
  const skipped = [...resolved.misfits].filter(isOmitted).map(([name, reason]) => ({ name, reason }));
  return {
    args: filled.length > 0 ? { ...args, ...Object.fromEntries(filled) } : args,
    applied: filled.map(([name]) => name),
    skipped: skipped.length > 0 ? skipped : undefined,
  };
}

/** Else a caller would be refused over a value that they never sent, with no hint of where it came from. */
export function withDefaultsNamed(error: unknown, { applied, skipped }: Filled): unknown {
  if (!(error instanceof ToolgateError) || (applied.length === 0 && !skipped)) return error;
  if (error.code !== "INVALID_ARGUMENTS" && error.code !== "POLICY_VIOLATION") return error;
  const notes = (skipped ?? []).map(({ name, reason }) => `The saved default for \`${name}\` was not used: ${reason}.`);
  if (applied.length > 0) notes.push(`Saved defaults filled in ${quoted(applied)}; a value that you send wins.`);
  const details = { ...error.details, defaults_applied: applied, defaults_skipped: skipped };
  return new ToolgateError(error.code, [error.message, ...notes].join(" "), details, error);
}
