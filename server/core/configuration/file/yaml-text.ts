import * as yaml from "js-yaml";
import { ToolgateError } from "@/server/platform/errors";
import { ExactNumber, isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { parseDocument } from "@/server/providers/openapi/import/parse-document";
import { pathText, refusalFor, type Fault, type Path } from "./faults";

// YAML in and out. All of it runs in a worker thread.

const { EVENT_ID, SCALAR_STYLE, COLLECTION_STYLE } = yaml;

interface Place {
  path: Path;
  line: number;
  /** Its mapping has had that key already. */
  isRepeat?: boolean;
  /** The text of a value that has no quotes. */
  plain?: string;
}

/** Each key, item and value, in the order of the text. */
function* placesIn(text: string): Generator<Place> {
  const open: { path: Path; keys?: Set<string>; key?: string; count: number }[] = [];
  let [line, nextBreak] = [1, text.indexOf("\n")];
  for (const event of yaml.parseEvents(text, { maxDepth: limits.jsonDepth })) {
    if (event.type === EVENT_ID.POP) open.pop();
    if (event.type === EVENT_ID.POP || event.type === EVENT_ID.DOCUMENT) continue;
    const start = "start" in event ? event.start : "valueStart" in event ? event.valueStart : event.anchorStart;
    for (; nextBreak !== -1 && nextBreak < start; line++) nextBreak = text.indexOf("\n", nextBreak + 1);

    const parent = open.at(-1);
    const scalar = event.type === EVENT_ID.SCALAR ? event : undefined;
    const position = parent ? parent.count++ : 0;
    const isKey = parent?.keys !== undefined && position % 2 === 0;
    if (isKey) parent.key = scalar ? yaml.getScalarValue(text, scalar) : `?${position}`;
    const path = parent ? [...parent.path, parent.key ?? position] : [];
    if (isKey) yield { path, line, isRepeat: parent.keys?.size === parent.keys?.add(parent.key ?? "").size };
    else
      yield { path, line, plain: scalar?.style === SCALAR_STYLE.PLAIN ? yaml.getScalarValue(text, scalar) : undefined };
    if ("start" in event) open.push({ path, keys: event.type === EVENT_ID.MAPPING ? new Set() : undefined, count: 0 });
  }
}

// YAML reads these as numbers that are spelled otherwise: 007 as 7, 0x1F as 31.
const respelledNumber = /^[-+]?(0\d+(\.\d*)?|0x[\da-f]+|0o[0-7]+|\.inf|\.nan)$/i;

function findAmbiguities(text: string): Fault[] {
  const faults: Fault[] = [];
  for (const { path, line, isRepeat, plain } of placesIn(text)) {
    const message = isRepeat
      ? "This key is given twice. Keep one."
      : respelledNumber.test(plain ?? "") && "Put this in quotes if it is text, or write it as a decimal number.";
    if (message) faults.push({ path: pathText(path), line, message });
  }
  return faults;
}

/** What copying from a web page or a chat leaves, which the parser's own words don't point to. */
function likelyCauseIn(text: string): string {
  if (/^\s*```/.test(text)) return " Remove the ``` lines around it.";
  return text.includes("\u00a0") ? " It has no-break spaces: replace them with plain ones." : "";
}

const withoutMark = (text: string) => text.replace(/^\uFEFF/, "");

export function readYaml(text: string): JsonObject {
  let faults: Fault[];
  try {
    faults = findAmbiguities(withoutMark(text));
    const value = faults.length > 0 ? null : parseDocument(text);
    if (isJsonObject(value)) return value;
    if (faults.length === 0)
      faults = [{ path: "", message: "It must hold sections such as `services:` and `groups:`." }];
  } catch (error) {
    if (error instanceof ToolgateError) {
      const { line } = error.details as { line?: number };
      // The advice that follows a limit is for API descriptions.
      faults = [{ path: "", line, code: error.code, message: error.message.replace(/ Use \$ref.*/, "") }];
    } else if (error instanceof yaml.YAMLException)
      faults = [
        {
          path: "",
          line: (error.mark?.line ?? 0) + 1,
          message: `This is not valid YAML: ${error.reason}.${likelyCauseIn(text)}`,
        },
      ];
    else throw error;
  }
  throw refusalFor(faults);
}

/** Gives each fault the line of its path, or of as much of it as the file has. */
export function locate(text: string, faults: Fault[]): Fault[] {
  const ancestorsOf = (path: string) =>
    [...path.matchAll(/[.[]|$/g)].map(({ index }) => path.slice(0, index)).reverse();
  const wanted = new Set(faults.flatMap(({ path }) => ancestorsOf(path)));
  const lines = new Map<string, number>();
  for (const place of placesIn(withoutMark(text))) {
    const path = pathText(place.path);
    if (wanted.delete(path)) lines.set(path, place.line);
  }
  const lineOf = (path: string) => lines.get(ancestorsOf(path).find((one) => lines.has(one)) ?? "");
  return faults.map((fault) => ({ ...fault, line: lineOf(fault.path) }));
}

function writingDigits({ tagName }: yaml.ScalarTagDefinition<number>, spelling: RegExp) {
  const tag = yaml.DUMP_SCHEMA.lookupScalarTag(tagName) as yaml.ScalarTagDefinition;
  return yaml.defineScalarTag(tagName, {
    ...tag,
    identify: (value) => (value instanceof ExactNumber ? spelling.test(value.text) : tag.identify(value)),
    represent: (value) => (value instanceof ExactNumber ? value.text : tag.represent(value)),
  });
}

// It quotes whatever any version of YAML would read as something other than text, such as `no` and `1e3`.
const dumpSchema = yaml.DUMP_SCHEMA.withTags(
  writingDigits(yaml.intCoreTag, /^-?\d+$/),
  writingDigits(yaml.floatCoreTag, /[.e]/i),
);

const oneLineCharacters = 90;

function lengthOf(node: yaml.Node): number {
  if (node.kind === "scalar") return node.value.includes("\n") ? Infinity : node.value.length + 2;
  if (node.kind === "alias") return 0;
  const parts = node.items.flatMap((item) => ("kind" in item ? item : [item.key, item.value]));
  return parts.reduce((sum, part) => sum + lengthOf(part), 0);
}

/** A short policy or condition is one line. Other lists have a line to an item, which is what a diff needs. */
function fold(documents: yaml.Document[]): void {
  yaml.visit(documents, (node) => {
    for (const { key, value } of node.kind === "mapping" ? node.items : []) {
      if (key.kind !== "scalar" || value.kind !== "sequence") continue;
      const candidates = /^(parameter_policies|conditions)$/.test(key.value) ? value.items : [];
      for (const one of /^(methods|args)$/.test(key.value) ? [value] : candidates)
        if ("items" in one && lengthOf(one) <= oneLineCharacters) one.style = COLLECTION_STYLE.FLOW;
    }
  });
}

export function writeYaml(sections: Record<string, Json | undefined>): string {
  const options = { schema: dumpSchema, lineWidth: -1, noRefs: true, skipInvalid: true, flowBracketPadding: true };
  return Object.entries(sections)
    .flatMap(([name, value]) =>
      value === undefined ? [] : yaml.dump({ [name]: value }, { ...options, transform: fold }),
    )
    .join("\n");
}
