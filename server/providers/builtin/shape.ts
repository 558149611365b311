import type { IncomingHttpHeaders } from "node:http";
import type { Json, JsonObject } from "@/server/platform/json";
import { readPath, stepsOf } from "@/server/platform/result-path";

/**
 * What to keep of a reply. It takes what is there and checks nothing, so a field that a provider drops or adds can't
 * fail a call that has already run.
 *
 * - A path, such as `user.login` or `labels[].name`. The empty path is the value itself.
 * - An object of shapes. A member that finds nothing is left out.
 * - A path and a shape for what is there. A list gets it item by item.
 * - A function.
 */
export type Shape<Args = unknown> =
  | string
  | readonly [path: string, each: Shape<Args>]
  | { readonly [name: string]: Shape<Args> }
  | ((value: Json, call: ShapedCall<Args>) => Json | undefined);

export interface ShapedCall<Args = unknown> {
  args: Args;
  headers: IncomingHttpHeaders;
}

export const at = (value: Json | undefined, path: string) => readPath(value, stepsOf(path));

export function textAt(value: Json | undefined, path: string): string | undefined {
  const found = at(value, path);
  return typeof found === "string" ? found : undefined;
}

export function listAt(value: Json | undefined, path: string): Json[] {
  const found = at(value, path);
  return Array.isArray(found) ? found : [];
}

const isPair = <Args>(shape: Shape<Args>): shape is readonly [string, Shape<Args>] => Array.isArray(shape);

export function applyShape<Args>(value: Json, shape: Shape<Args>, call: ShapedCall<Args>): Json | undefined {
  if (typeof shape === "string") return at(value, shape);
  if (typeof shape === "function") return shape(value, call);
  if (isPair(shape)) {
    const [found, each] = [at(value, shape[0]), shape[1]];
    if (Array.isArray(found)) return found.map((item) => applyShape(item, each, call) ?? null);
    return found === undefined || found === null ? found : applyShape(found, each, call);
  }
  const kept: JsonObject = {};
  for (const [name, member] of Object.entries(shape)) {
    const found = applyShape(value, member, call);
    if (found !== undefined) kept[name] = found;
  }
  return kept;
}

/** For a tool's `run`, whose shapes have the arguments at hand already. */
export const pick = (value: Json, shape: Shape): Json =>
  applyShape(value, shape, { args: undefined, headers: {} }) ?? null;

/** An object shape that keeps these members under their own names. */
export const keep = (...names: string[]) => Object.fromEntries(names.map((name) => [name, name]));
