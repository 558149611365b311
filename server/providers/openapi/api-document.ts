import { unescape } from "node:querystring";
import { ToolgateError } from "@/server/platform/errors";
import { ExactNumber, isJsonObject, type Json, type JsonObject } from "@/server/platform/json";

/** Why one operation is left out. The message completes "… was not imported: ". */
export class Unimportable extends Error {}

/** Throws again whatever is no fault of the document. */
export function whyUnimportable(error: unknown): string {
  if (error instanceof Unimportable) return error.message;
  // References can chain without limit, however shallow the text is.
  if (error instanceof RangeError && error.message.includes("call stack"))
    return "its schemas build on each other too deeply";
  throw error;
}

export type Warn = (problem: string) => void;

/** A parsed description and the references inside it. */
export class ApiDocument {
  readonly root: JsonObject;
  readonly version: "2.0" | "3.0" | "3.1";

  constructor(root: Json) {
    const declared = isJsonObject(root) ? textOf(root.openapi ?? root.swagger) : undefined;
    if (!isJsonObject(root) || declared === undefined) {
      const message =
        "The document is no OpenAPI description: it has no `openapi` or `swagger` version at its top. Give the JSON or YAML file itself, not a page about it.";
      throw new ToolgateError("INVALID_ARGUMENTS", message);
    }
    if (!/^[23](\.|$)/.test(declared)) {
      const message = `The document is of version ${declared}. Convert it to OpenAPI 2.0, 3.0 or 3.1.`;
      throw new ToolgateError("INVALID_ARGUMENTS", message);
    }
    this.root = root;
    this.version = declared.startsWith("2") ? "2.0" : /^3\.[1-9]/.test(declared) ? "3.1" : "3.0";
  }

  /** What a `$ref` points at, if that is in this document. */
  find(ref: string): Json | undefined {
    if (!ref.startsWith("#/")) return undefined;
    let value: Json | undefined = this.root;
    for (const key of pointerKeys(ref)) {
      if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
      value = (value as JsonObject)[key];
    }
    return value;
  }

  require(ref: string): Json {
    const target = this.find(ref);
    if (target !== undefined) return target;
    throw new Unimportable(
      ref.startsWith("#")
        ? `the reference ${ref} points at nothing`
        : `the reference ${ref} is to another file, which is never fetched. Bundle the document into one file`,
    );
  }

  /** A path item, parameter, body or response, with its references followed. */
  resolve(value: Json | undefined, what: string): JsonObject {
    const followed = new Set<string>();
    while (isJsonObject(value) && typeof value.$ref === "string") {
      const ref = value.$ref;
      const { $ref: _ref, ...siblings } = value;
      if (followed.has(ref)) throw new Unimportable(`the reference ${ref} leads back to itself`);
      followed.add(ref);
      const target = this.require(ref);
      value = isJsonObject(target) ? { ...target, ...siblings } : target;
    }
    if (!isJsonObject(value)) throw new Unimportable(`${what} is not an object`);
    return value;
  }
}

export function pointerKeys(ref: string): string[] {
  const keys = ref.split("/").slice(1);
  return keys.map((key) => unescape(key).replaceAll("~1", "/").replaceAll("~0", "~"));
}

// Documents are written by hand, so each part is read through one of these.

export function objectOf(value: Json | undefined): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : value === undefined || value === null ? [] : [value];
}

/** YAML reads an unquoted `2.0` or `true` as something other than text. */
export function textOf(value: Json | undefined): string | undefined {
  return value instanceof ExactNumber || (typeof value !== "object" && value !== undefined) ? String(value) : undefined;
}

export function textsOf(value: Json | undefined): string[] {
  return listOf(value).flatMap((item) => textOf(item) ?? []);
}
