import { existsSync } from "node:fs";
import { Option, type Command } from "commander";
import { stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { Failure } from "../failure";
import { note } from "../output/print";
import { readText } from "../read-source";
import type { ManifestEntry } from "./manifest";
import { asJson, choicesOf, formsOf, readJson, readJsonObject, typesOf, valueOf, type Schema } from "./values";

export const dashed = (name: string) => name.replaceAll("_", "-");

interface Field {
  name: string;
  schema: Schema;
  kind: "boolean" | "number" | "text" | "json";
  isList: boolean;
  isNullable: boolean;
  /** Of a list's items, or of the value itself. */
  forms: Schema[];
}

function fieldOf(name: string, schema: Schema): Field {
  const own = formsOf(schema);
  const isList = typesOf(own).has("array");
  const forms = isList ? own.flatMap(({ items }) => formsOf(items)) : own;
  const types = typesOf(forms);
  const isScalar = !types.has("object") && !types.has("array");
  const scalar = (["string", "number", "boolean"] as const).find((type) => isScalar && types.has(type));
  const kind = scalar === "string" ? "text" : (scalar ?? "json");
  return { name, schema, kind, isList, isNullable: typesOf(own).has("null"), forms };
}

function helpFor({ schema, kind, isList, forms }: Field, isRequired: boolean): string {
  const choices = choicesOf(forms);
  const keys = [...new Set(forms.flatMap(({ properties = {} }) => Object.keys(properties)))];
  const { minimum, maximum } = forms.find((form) => form.maximum !== undefined) ?? {};
  const hasDefault = schema.default !== undefined && !/^(""|\[\]|\{\}|false)$/.test(stringifyJson(schema.default));
  const facts = [
    isRequired && "required",
    choices.length > 0 && `one of: ${choices.map(String).join(", ")}`,
    keys.length > 0 && `keys: ${keys.join(", ")}`,
    kind === "number" && minimum !== undefined && maximum !== undefined && maximum < 1e9 && `${minimum} to ${maximum}`,
    isList && "repeatable",
    hasDefault && `default: ${typeof schema.default === "string" ? schema.default : stringifyJson(schema.default)}`,
  ].filter(Boolean);
  const description = schema.description ?? forms.find((form) => form.description)?.description;
  return [description, facts.length > 0 && `(${facts.join("; ")})`].filter(Boolean).join(" ");
}

/** A choice is taken in any letter case. */
function scalarOf(text: string, { forms }: Field): Json {
  return choicesOf(forms).find((choice) => choice === text.trim().toLowerCase()) ?? valueOf(text, forms);
}

// Only between plain words: a comma can be part of a group's name, a path or a program's argument.
const plainWords = /^[\w:.[\]-]+(, ?[\w:.[\]-]+)+$/;

async function readFlag(field: Field, text: string): Promise<Json> {
  if (field.kind === "json") return readJson(`--${dashed(field.name)}`, text);
  if (!field.isList) {
    if (text.startsWith("@") && existsSync(text.slice(1)))
      note(`${text} is sent as it is written. To send that file's text, use --${dashed(field.name)}-file.`);
    return scalarOf(text, field);
  }
  const list = asJson(text);
  if (Array.isArray(list)) return list;
  const items = field.name !== "args" && plainWords.test(text) ? text.split(/, ?/) : [text];
  return items.map((item) => scalarOf(item, field));
}

const footer = `
A <json> value is JSON, @file, or - for stdin. A <text> value can come from a
file or stdin too, as a secret should: --NAME-file PATH, or --NAME-file -.`;

export type ReadInput = (positionals?: Record<string, Json | undefined>) => Promise<JsonObject>;

/** Gives a command a flag for each input of an operation. Those that are `unlisted` work, but are not in the help. */
export function addFlags(command: Command, operation: ManifestEntry, unlisted: string[] = []): ReadInput {
  const { properties = {}, required = [] } = operation.input as Schema;
  const fields = Object.entries(properties)
    .filter(([name]) => !(operation.takesFile && name === "file"))
    .map(([name, schema]) => fieldOf(name, schema));
  const given: { field: Field; read: () => Json | Promise<Json> }[] = [];

  function add(option: Option, field: Field, read: (text: string) => Json | Promise<Json>): void {
    command.addOption(option).on(`option:${option.name()}`, (text: string) => {
      given.push({ field, read: () => read(text) });
    });
  }
  const hidden = (flags: string) => new Option(flags).hideHelp();

  for (const field of fields) {
    const { name, kind, isList } = field;
    const flag = `--${dashed(name)}`;
    const help = helpFor(field, required.includes(name));
    const listed = (flags: string) => new Option(flags, help).hideHelp(unlisted.includes(name));
    if (kind === "boolean" && !isList) {
      add(listed(flag), field, () => true);
      const isImplied = field.schema.default === false || unlisted.includes(name);
      add(new Option(`--no-${dashed(name)}`).hideHelp(isImplied), field, () => false);
    } else {
      const placeholder = choicesOf(field.forms).length > 0 ? "choice" : kind;
      add(listed(`${flag} <${placeholder}>`), field, (text) => readFlag(field, text));
    }
    if (kind === "text" && !isList) add(hidden(`${flag}-file <path>`), field, readTextOf(name));
  }
  const nullable = fields.filter(({ isNullable }) => isNullable);
  if (nullable.length > 0) {
    const names = nullable.map(({ name }) => dashed(name)).join(", ");
    command.option("--unset <flag>", `Send null for one of: ${names}`).on("option:unset", (text: string) => {
      const field = nullable.find(({ name }) => dashed(name) === dashed(text));
      if (!field) throw new Failure("INVALID_ARGUMENTS", `--unset takes one of: ${names}.`);
      given.push({ field, read: () => null });
    });
  }
  command.option("--input <json>", "The whole input, as REST takes it. Flags win over it");
  if (fields.length > 0) command.addHelpText("after", footer);

  return async (positionals = {}) => {
    const values = new Map(Object.entries(positionals).filter(([, value]) => value !== undefined));
    for (const { field, read } of given) {
      const [earlier, value] = [values.get(field.name), await read()];
      if (field.isList && value !== null) values.set(field.name, [earlier ?? [], value].flat());
      else if (earlier === undefined || earlier === value) values.set(field.name, value);
      else throw new Failure("INVALID_ARGUMENTS", `--${dashed(field.name)} is given twice, with different values.`);
    }
    const { input } = command.opts<{ input?: string }>();
    const base = input === undefined ? {} : await readJsonObject("--input", input);
    return { ...base, ...Object.fromEntries(values) } as JsonObject;
  };
}

/** A secret loses the line end that `echo` or an editor gave it. Any other text is sent whole. */
const readTextOf = (name: string) => async (path: string) => {
  const text = await readText(path);
  return /secret|credential|token|password/.test(name) ? text.replace(/\r?\n$/, "") : text;
};
