import type { Deadline } from "@/server/platform/outbound/exchange";
import { gather, timeLimit, type Database } from "./database";
import { isDocument } from "./extended-json";

export const sampleLimits = { documents: 100, fields: 500 } as const;

/** As `$type` names them. */
const typeNames: Partial<Record<string, string>> = {
  Int32: "int",
  Decimal128: "decimal",
  Binary: "binData",
  BSONRegExp: "regex",
  ObjectId: "objectId",
};

function typeOf(value: unknown): string {
  if (value === null || value === undefined) return "null";
  if (Array.isArray(value)) return "array";
  if (value instanceof Date) return "date";
  if (typeof value !== "object") return typeof value === "boolean" ? "bool" : typeof value;
  if (isDocument(value)) return "object";
  const name = (value as { _bsontype: string })._bsontype;
  return typeNames[name] ?? name.toLowerCase();
}

function adviceOnDottedKey(parent: string): string {
  const instead = parent ? `Mask \`${parent}\`` : "Leave the collection out of `tables`";
  return `MongoDB can't remove a key with a dot in its own name. ${instead} instead`;
}

/** The fields of some random documents, by dotted path. A masked field's own keys may be data, so they are left out. */
export async function sampleFields(
  database: Database,
  name: string,
  size: number,
  masks: string[],
  deadline: Deadline,
) {
  const { documents } = await database.use((db) => {
    const cursor = db.collection(name).aggregate([{ $sample: { size } }], { raw: true, ...timeLimit(deadline) });
    return gather(cursor, size, { promoteValues: false });
  });
  const types = new Map<string, Set<string>>();
  const unmaskable = new Map<string, string>();
  let hasMore = false;
  function note(value: unknown, prefix: string, outerAdvice?: string): void {
    if (Array.isArray(value)) for (const item of value) note(item, prefix, outerAdvice);
    if (!isDocument(value)) return;
    for (const [key, member] of Object.entries(value)) {
      const path = prefix + key;
      if (types.size >= sampleLimits.fields && !types.has(path)) {
        hasMore = true;
        continue;
      }
      types.set(path, (types.get(path) ?? new Set<string>()).add(typeOf(member)));
      const advice =
        outerAdvice ?? (key.includes(".") ? adviceOnDottedKey(prefix && `${name}.${prefix.slice(0, -1)}`) : undefined);
      if (advice) unmaskable.set(path, advice);
      if (!masks.includes(path)) note(member, `${path}.`, advice);
    }
  }
  note(documents, "");
  const fields = [...types].map(([path, found]) => ({
    name: path,
    type: [...found].join(" | "),
    ...(unmaskable.has(path) && { whyUnmaskable: unmaskable.get(path) }),
  }));
  return { fields, sampled: documents.length, hasMore: hasMore as boolean };
}
