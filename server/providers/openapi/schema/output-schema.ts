import { stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { leftOutMark } from "../../provider";
import { objectOf, pointerKeys, whyUnimportable, type ApiDocument } from "../api-document";
import { bundleSchema, refsIn } from "./bundle-schema";
import { SchemaLibrary } from "./schema-library";
import { mapSubschemas } from "./subschemas";

/** One way to write a schema. */
interface Form {
  schema: Json;
  characters: number;
  refs: string[];
}

const formOf = (schema: Json): Form => ({ schema, characters: stringifyJson(schema).length, refs: refsIn(schema) });

const leftOut = (why: string) => ({ $comment: `${leftOutMark}: ${why}` });

function typeOf(schema: Json): JsonObject {
  const { type } = objectOf(schema);
  return type === undefined ? {} : { type };
}

const structural = /^(type|properties|items|allOf|anyOf|oneOf)$/;

/** The names and types of a schema's fields. What they refer to may still fit. */
function outlineOf(schema: Json): JsonObject {
  const outline = (part: Json): JsonObject => {
    const { $ref } = objectOf(part);
    if ($ref !== undefined) return { $ref };
    const inner = Object.entries(mapSubschemas(objectOf(part), outline));
    return Object.fromEntries(inner.filter(([keyword]) => structural.test(keyword)));
  };
  return { ...outline(schema), ...leftOut("all but names and types, for size") };
}

function topOf(schema: Json): JsonObject {
  const fields = Object.entries(objectOf(objectOf(schema).properties));
  const properties = Object.fromEntries(fields.map(([name, field]) => [name, typeOf(field)]));
  return { ...typeOf(schema), ...(fields.length > 0 && { properties }), ...leftOut("what lies deeper, for size") };
}

/** From the fullest to the shortest. One that can't be read says why, since that must not cost anyone a tool. */
function formsOf(read: () => Json): Form[] {
  try {
    const schema = read();
    return [schema, outlineOf(schema), topOf(schema)].map(formOf);
  } catch (error) {
    return [formOf(leftOut(whyUnimportable(error)))];
  }
}

// Invalid keywords describe nothing, and no call is checked by these schemas.
const ignore = () => undefined;
/** About what a named schema takes if there is no room for it. */
const stubCharacters = 100;

/**
 * A document's schemas for responses. In some documents each of those leads to all others, so a tool's is filled from
 * the top down until it has no more room, and says where it stops.
 */
export class OutputSchemas {
  private readonly library: SchemaLibrary;
  private readonly room: number;
  private readonly named = new Map<string, Form[]>();
  private readonly bundled = new Map<string, JsonObject>();

  constructor(document: ApiDocument, operationCount: number) {
    this.library = new SchemaLibrary(document, ignore, "writeOnly");
    // By halves, so that one more operation seldom changes the schemas of the others.
    let room: number = limits.outputSchemaCharacters;
    while (room * operationCount > limits.documentOutputCharacters) room /= 2;
    this.room = room;
  }

  of(source: Json): JsonObject {
    const key = stringifyJson(source);
    const schema = this.bundled.get(key) ?? this.bundle(formsOf(() => this.library.convert(source, ignore)));
    this.bundled.set(key, schema);
    return schema;
  }

  private bundle(rootForms: Form[]): JsonObject {
    let { room } = this;
    const chosen = new Map<string, Json>();
    const choose = (forms: Form[], name: string): Json => {
      for (const { schema, characters, refs } of forms) {
        const unseen = new Set(refs.filter((ref) => !chosen.has(ref)));
        const cost = characters + unseen.size * stubCharacters;
        if (cost > room) continue;
        room -= cost;
        for (const ref of unseen) chosen.set(ref, {});
        return schema;
      }
      return { ...typeOf(forms[0]?.schema ?? {}), ...leftOut(`${name}, for size`) };
    };
    const root = objectOf(choose(rootForms, "all of it"));
    // Iterating a map also visits the keys that are added meanwhile, which makes this breadth first.
    for (const ref of chosen.keys()) chosen.set(ref, choose(this.formsAt(ref), pointerKeys(ref).at(-1) ?? ref));
    return bundleSchema(root, (ref) => chosen.get(ref) ?? {});
  }

  private formsAt(ref: string): Form[] {
    const forms = this.named.get(ref) ?? formsOf(() => this.library.lookUp(ref));
    this.named.set(ref, forms);
    return forms;
  }
}
