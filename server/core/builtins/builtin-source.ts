import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument, invalidArguments, undeclaredIssue } from "@/server/platform/invalid-arguments";
import { builtinUpstream } from "@/server/providers/builtin/builtin-upstream";
import type { Provider } from "@/server/providers/builtin/define-provider";
import { providers } from "@/server/providers/builtin/providers";
import type { Upstream, UpstreamTarget } from "@/server/providers/provider";
import { lineField } from "../operations/fields";

/** A service whose tools come with Toolgate. */
export interface BuiltinSource {
  kind: "builtin";
  provider: string;
  url: string;
  /** Only those that differ from the provider's defaults, so that a new release's defaults apply. */
  settings: Record<string, string>;
}

export const settingsField = z
  .record(z.string(), lineField(2000).min(1).nullable())
  .describe("For a built-in service: settings such as model names. Null puts one back to its default.");

export const settingRows = z.array(
  z.object({ name: z.string(), value: z.string(), default: z.string(), description: z.string() }),
);

/** The data of a built-in service, and nothing for any other. */
export function providerOf(source: { kind: string; provider?: string }): Provider | undefined {
  return source.provider === undefined ? undefined : providers.get(source.provider);
}

/** The calls of `ai` go to the organization's model. Its stored `url` only fills the place, and is never shown. */
export const hasNoAddress = (source: { kind: string; provider?: string }) => source.provider === "ai";

/** Before a service is given an address or a credential. */
export function requireOwnAddress(source: { kind: string; provider?: string }): void {
  if (!hasNoAddress(source)) return;
  const message =
    "`ai` has no address or key of its own. Set the organization's model with set_ai_model, or on the page Hosted AI.";
  throw new ToolgateError("INVALID_ARGUMENTS", message);
}

export function describeSettings(source: BuiltinSource): z.output<typeof settingRows> {
  return Object.entries(providerOf(source)?.settings ?? {}).map(([name, setting]) => ({
    name,
    value: source.settings[name] ?? setting.default,
    default: setting.default,
    description: setting.description,
  }));
}

export function editSettings(source: BuiltinSource, edits: z.output<typeof settingsField> = {}): BuiltinSource {
  const rows = describeSettings(source);
  const names = rows.map(({ name }) => name);
  const unknown = Object.keys(edits).filter((name) => !names.includes(name));
  if (unknown.length > 0) throw invalidArguments(unknown.map((name) => undeclaredIssue(["settings"], name, names)));
  const chosen = rows.flatMap(({ name, value, default: usual }) => {
    const next = name in edits ? (edits[name] ?? usual) : value;
    const fault = providerOf(source)?.settings?.[name]?.check?.safeParse(next).error?.issues[0];
    if (fault && name in edits) throw invalidArgument(`settings.${name}`, fault.message);
    return next === usual ? [] : [[name, next] as const];
  });
  return { ...source, settings: Object.fromEntries(chosen) };
}

export function builtinUpstreamOf(source: BuiltinSource, target: UpstreamTarget): Upstream {
  const provider = providerOf(source);
  if (provider) return builtinUpstream(provider, target, source.settings);
  const message = `This release has no built-in service \`${source.provider}\`.`;
  return { call: () => Promise.reject(new ToolgateError("TOOL_NOT_FOUND", message, { sent: false })) };
}
