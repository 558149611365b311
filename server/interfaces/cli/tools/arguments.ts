import type { Json, JsonObject } from "@/server/platform/json";
import { Failure, isFailure } from "../failure";
import type { Gateway } from "../gateway/gateway";
import { formsOf, readJson, readJsonObject, typesOf, valueOf, type Schema } from "../operations/values";
import { readText } from "../read-source";

const pair = /^([^=]+?)(:=|@=|=)(.*)$/s;
const isWholeObject = (word: string) => word === "-" || /^\s*[{[]/.test(word) || /^@[^=]*$/.test(word);

/** Objects are merged in their order, and pairs win over them. */
export async function readArguments(gateway: Gateway, tool: string, words: string[]): Promise<JsonObject> {
  const values = new Map<string, Json>();
  const texts = new Map<string, string[]>();
  for (const word of words.filter(isWholeObject))
    for (const [name, value] of Object.entries(await readJsonObject("The arguments' text", word)))
      values.set(name, value);
  const signs = new Map<string, string | undefined>();
  for (const word of words.filter((one) => !isWholeObject(one))) {
    const [, name, sign, text = ""] = pair.exec(word) ?? [];
    if (name === undefined) {
      const forms = "Write name=value, name:=JSON, name@=FILE, a JSON object, @file or -.";
      throw new Failure("INVALID_ARGUMENTS", `Argument ${words.indexOf(word) + 1} has no name. ${forms}`);
    }
    if (signs.has(name) && (sign !== "=" || signs.get(name) !== "="))
      throw new Failure(
        "INVALID_ARGUMENTS",
        `${name} is given twice. For a list, repeat ${name}=…, or give one as JSON.`,
      );
    signs.set(name, sign);
    if (sign === "=") texts.set(name, [...(texts.get(name) ?? []), text]);
    else values.set(name, sign === ":=" ? await readJson(name, text) : await readText(text));
  }
  const schema = texts.size > 0 ? await schemaOf(gateway, tool) : {};
  for (const [name, given] of texts) values.set(name, typedValue(name, given, schema));
  return Object.fromEntries(values);
}

/** Empty for a key that may call tools but not read them, and where the call itself will be refused. */
async function schemaOf(gateway: Gateway, tool_name: string): Promise<Schema> {
  try {
    return (await gateway.run("get_tool_schema", { tool_name })).inputSchema;
  } catch (error) {
    if (isFailure(error, "PERMISSION_DENIED", "TOOL_NOT_FOUND", "TOOL_SUNSET", "PAUSED")) return {};
    throw error;
  }
}

function typedValue(name: string, texts: string[], root: Schema): Json {
  const forms = formsOf(root, root).flatMap(({ properties }) => formsOf(properties?.[name], root));
  const types = typesOf(forms);
  const [text = "", ...more] = texts;
  const single = valueOf(text, forms);
  if (more.length === 0 && (!types.has("array") || types.has("string") || single !== text)) return single;
  if (types.size > 0 && !types.has("array"))
    throw new Failure("INVALID_ARGUMENTS", `${name} is given twice, and is not a list.`);
  const items = forms.flatMap((form) => formsOf(form.items, root));
  return texts.map((item) => valueOf(item, items));
}
