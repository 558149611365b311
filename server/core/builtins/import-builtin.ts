import { ToolgateError } from "@/server/platform/errors";
import { toolsOf } from "@/server/providers/builtin/builtin-upstream";
import type { ImportedTools } from "@/server/providers/provider";
import { accessAt, type ServiceAccess } from "../catalog/service-link";
import type { SourceInput } from "../catalog/source-fields";
import { warnIfUnresolved } from "../connections/addresses";
import { editSettings, providerOf } from "./builtin-source";

/** A built-in service at another address or with other settings. Sends nothing. */
export async function importBuiltin(
  input: SourceInput,
  current?: ServiceAccess,
): Promise<ImportedTools & ServiceAccess> {
  const before = current?.source;
  const provider = before && providerOf(before);
  if (before?.kind !== "builtin" || !provider)
    throw new ToolgateError("NOT_FOUND", "This release has no such built-in service.");
  const { url = before.url } = input;
  const access = accessAt(url, input, current);
  const source = { ...editSettings(before, input.settings), url: new URL(url).href };
  const warnings = input.url ? await warnIfUnresolved(new URL(url), access.allowPrivateNetwork) : [];
  return { ...toolsOf(provider), ...access, source, warnings };
}
