import * as yaml from "js-yaml";
import { printParseErrorCode, visit, type ParseErrorCode } from "jsonc-parser";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { ExactNumber, isJsonObject, parseJson, toJsonNumber, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";

/** JSON or YAML text as a value whose numbers keep their digits. */
export function parseDocument(source: string | Uint8Array): Json {
  const text = typeof source === "string" ? source.replace(/^\uFEFF/, "") : decode(source);
  if (!/\S/.test(text)) throw new ToolgateError("INVALID_ARGUMENTS", "The document is empty.");
  if (/^\s*</.test(text)) {
    const message = "The document is HTML or XML, and no OpenAPI description. Give the JSON or YAML file itself.";
    throw new ToolgateError("INVALID_ARGUMENTS", message);
  }
  // Broken JSON is often valid YAML with another meaning, so it must not get a second chance.
  return /^\s*(\{\s*["/]|\/[/*])/.test(text) ? readJson(text) : readYaml(text);
}

/** Windows tools save UTF-16, and mark it. */
function decode(bytes: Uint8Array): string {
  const encoding = bytes[0] === 0xff ? "UTF-16LE" : bytes[0] === 0xfe ? "UTF-16BE" : "UTF-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const lines = new TextDecoder(encoding).decode(bytes).split("\ufffd", 1).join("").split("\n");
    const at = { line: lines.length - 1, column: lines.at(-1)?.length ?? 0 };
    throw malformed(`${encoding} text`, "save it as UTF-8, uncompressed", at);
  }
}

function malformed(format: string, cause: string, at?: { line: number; column: number }): ToolgateError {
  const place = at && { line: at.line + 1, column: at.column + 1 };
  const where = place ? ` at line ${place.line}, column ${place.column}` : "";
  return new ToolgateError("INVALID_ARGUMENTS", `The document is not valid ${format}${where}: ${cause}.`, place);
}

function readJson(text: string): Json {
  try {
    return parseJson(text);
  } catch (error) {
    if (error instanceof ToolgateError) throw error;
    // The native parser names no line.
    const onError = (code: ParseErrorCode, _offset: number, _length: number, line: number, column: number) => {
      const cause = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
      throw malformed("JSON", cause.toLowerCase(), { line, column });
    };
    visit(text, { onError }, { disallowComments: true });
    throw malformed("JSON", messageOf(error));
  }
}

function keepingDigits(tag: yaml.ScalarTagDefinition<number>) {
  return yaml.defineScalarTag<number | ExactNumber>(tag.tagName, {
    ...tag,
    resolve(source, isExplicit, tagName) {
      const token = source.replace(/^\+/, "");
      const value = tag.resolve(source, isExplicit, tagName);
      return value !== yaml.NOT_RESOLVED && jsonNumber.test(token) ? toJsonNumber(token) : value;
    },
  });
}

const jsonNumber = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const keyOf = (key: unknown) => (key instanceof ExactNumber ? key.text : key);

const yamlSchema = yaml.CORE_SCHEMA.withTags(
  yaml.mergeTag,
  keepingDigits(yaml.intCoreTag),
  keepingDigits(yaml.floatCoreTag),
  {
    ...yaml.mapTag,
    has: (map, key) => yaml.mapTag.has(map, keyOf(key)),
    addPair: (map, key, value) => yaml.mapTag.addPair(map, keyOf(key), value),
  } satisfies typeof yaml.mapTag,
);

function readYaml(text: string): Json {
  let value: Json;
  try {
    value = yaml.load(text, { schema: yamlSchema, maxDepth: limits.jsonDepth, maxTotalMergeKeys: 1_000_000 }) as Json;
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    if (error.reason.includes("maxDepth")) throw nestedTooDeep();
    if (error.reason.includes("maxTotalMergeKeys")) throw expandsTooFar();
    throw malformed("YAML", error.reason, error.mark);
  }
  checkExpansion(value, text.length);
  return value;
}

const weightPerValue = 10;
const aliasAllowance = 20_000_000;

/** Aliases are shared in memory, but all later work sees them written out. */
function checkExpansion(root: Json, textLength: number): void {
  let allowance = weightPerValue * textLength + aliasAllowance;
  const walk = (value: Json, depth: number): void => {
    allowance -= weightPerValue + (typeof value === "string" ? value.length : 0);
    if (allowance < 0) throw expandsTooFar();
    if (!Array.isArray(value) && !isJsonObject(value)) return;
    if (depth > limits.jsonDepth) throw nestedTooDeep();
    for (const item of Object.values(value)) walk(item, depth + 1);
  };
  walk(root, 1);
}

function nestedTooDeep(): ToolgateError {
  return new ToolgateError("TOO_LARGE", `The document is nested more than ${limits.jsonDepth} levels deep.`);
}

function expandsTooFar(): ToolgateError {
  return new ToolgateError("TOO_LARGE", "The document's YAML aliases expand too far. Use $ref for what is repeated.");
}
