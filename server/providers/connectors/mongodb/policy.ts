import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { shorten } from "@/server/platform/text";
import { refusal } from "../../http/access-policy";
import type { DataPolicy } from "../connector";

// A masked field is removed by the server before any stage of the caller's sees the document, so no expression can
// reach it. What is refused besides is what would get ahead of that removal, or would quietly match nothing.

const refused = (message: string) => refusal(message, { sent: false });

/** These go to the collection's indexes or statistics, ahead of any other stage. */
const sourceStages = new Set("$geoNear $search $searchMeta $vectorSearch $collStats $indexStats".split(" "));
const plainStages = new Set(
  `$addFields $bucket $bucketAuto $count $densify $documents $fill $group $limit $match $project $redact $replaceRoot
   $replaceWith $sample $set $setWindowFields $skip $sort $sortByCount $unset $unwind`.split(/\s+/),
);
const javascript = new Set(["$where", "$function", "$accumulator", "$code"]);
/** They read indexes, which hold masked values too. */
const indexReaders = new Set(["$text", "$meta"]);

export const isRestricted = ({ tables, masked_columns }: DataPolicy) => !!tables || !!masked_columns?.length;

/** `system.` collections hold accounts, other people's queries and the raw form of time series. */
export const mayRead = ({ tables }: DataPolicy, collection: string) =>
  !collection.startsWith("system.") && (!tables || tables.includes(collection));

export function requireReadable(policy: DataPolicy, collection: string): void {
  if (mayRead(policy, collection)) return;
  const who = collection.startsWith("system.") ? "Toolgate" : "The service's access policy";
  throw refused(
    `${who} doesn't allow the collection \`${collection}\`. list_collections names those that you can read.`,
  );
}

/** A mask on one item of a list covers the whole list, since the removal knows no positions. */
export const masksOf = ({ masked_columns = [] }: DataPolicy, collection: string): string[] =>
  masked_columns
    .filter((entry) => entry.startsWith(`${collection}.`))
    .map((entry) => entry.slice(collection.length + 1).replace(/\.\d+(\..*)?$/, ""));

/** Without positions in lists, and with a dot on each side. */
const spelled = (path: string) => `.${path}.`.replace(/\.\d+(?=\.)/g, "");
const mentions = (path: string, mask: string) =>
  `.${path}.`.includes(`.${mask}.`) || spelled(path).includes(`.${mask}.`);
const overlaps = (path: string, mask: string) => mentions(path, mask) || `.${mask}.`.startsWith(spelled(path));

const maskedField = (mask: string) =>
  refused(
    `The field \`${mask}\` is masked by the service's access policy, so it can't be read, filtered or sorted by.`,
  );

/** Checks every operator and field path inside `value`. `path` is the field that it is about. */
function checkExpression(value: Json, masks: string[], path = ""): void {
  if (Array.isArray(value)) for (const item of value) checkExpression(item, masks, path);
  else if (typeof value === "string" && value.startsWith("$")) requireUnmasked(value.replace(/^\$+/, ""), masks);
  else if (isJsonObject(value))
    for (const [name, inner] of Object.entries(value)) {
      if (javascript.has(name)) throw refused(`\`${name}\` runs JavaScript on the server. Use operators or $expr.`);
      // The server takes its internal operators from any client, and `$_internalJsEmit` runs JavaScript.
      if (name.startsWith("$_"))
        throw refused(`\`${shorten(name, 50)}\` is internal to MongoDB, so Toolgate doesn't run it.`);
      if (masks.length > 0 && indexReaders.has(name)) throw aheadOfMask(name);
      if (name === "$getField") {
        const field = isJsonObject(inner) ? inner.field : inner;
        if (typeof field === "string") requireUnmasked(field, masks);
      }
      const innerPath = name.startsWith("$") ? path : `${path && `${path}.`}${name}`;
      requireUnmasked(innerPath, masks);
      checkExpression(inner, masks, innerPath);
    }
}

function requireUnmasked(path: string, masks: string[]): void {
  const mask = masks.find((one) => mentions(path, one));
  if (mask) throw maskedField(mask);
}

const aheadOfMask = (what: string) =>
  refused(`\`${what}\` can't be used on a collection with masked fields: it would see them before they are removed.`);

/** One read's pipeline, rewritten so that it sees nothing masked. Throws what the policy refuses. */
export class GuardedPipeline {
  readonly stages: JsonObject[];
  /** Every collection that it names. */
  readonly collections = new Set<string>();
  /** The masked fields of those. */
  readonly masks: string[] = [];
  private readonly expressions: Json[] = [];

  constructor(
    private readonly policy: DataPolicy,
    collection: string,
    pipeline: Json,
  ) {
    this.stages = this.guard(collection, pipeline);
    checkExpression(this.expressions, this.masks);
  }

  private use(collection: Json | undefined): string[] {
    if (collection === undefined) return [];
    if (typeof collection !== "string")
      throw refused("A stage can name only a collection of this database, as a string.");
    requireReadable(this.policy, collection);
    const masks = masksOf(this.policy, collection);
    if (!this.collections.has(collection)) this.masks.push(...masks);
    this.collections.add(collection);
    return masks;
  }

  private guard(collection: Json | undefined, pipeline: Json = []): JsonObject[] {
    const masks = this.use(collection);
    if (!Array.isArray(pipeline)) throw invalidArgument("pipeline", "must hold lists of stages wherever it nests one");
    const stages = pipeline.map((stage) => this.guardStage(stage, masks));
    if (masks.length === 0) return stages;
    // The server moves a filter ahead of the removal where that changes nothing, but not a sort, which would lose its index.
    const at = stages.findIndex((stage) => !("$match" in stage));
    const sort = stages[at]?.$sort;
    const isSafe = isJsonObject(sort) && !Object.keys(sort).some((path) => masks.some((mask) => overlaps(path, mask)));
    const first = isSafe ? stages.splice(at, 1) : [];
    return [...first, ...masks.map((mask) => ({ $unset: mask })), ...stages];
  }

  private guardStage(stage: Json, masks: string[]): JsonObject {
    const [entry, other] = isJsonObject(stage) ? Object.entries(stage) : [];
    if (!entry || other)
      throw invalidArgument("pipeline", 'must have one operator in each stage, as in { "$limit": 5 }');
    const [name, body] = entry;
    switch (name) {
      case "$lookup":
        return { $lookup: this.guardLookup(optionsOf(name, body, "from localField foreignField let pipeline as")) };
      case "$unionWith": {
        const options = optionsOf(name, typeof body === "string" ? { coll: body } : body, "coll pipeline");
        return { $unionWith: { ...options, pipeline: this.guard(options.coll, options.pipeline) } };
      }
      case "$graphLookup": {
        const names = "from startWith connectFromField connectToField as maxDepth depthField restrictSearchWithMatch";
        const options = optionsOf(name, body, names);
        if (this.use(options.from).length > 0) throw aheadOfMask(name);
        this.expressions.push(...Object.values(options));
        return { $graphLookup: options };
      }
      case "$facet": {
        const facets = Object.entries(optionsOf(name, body));
        return { $facet: Object.fromEntries(facets.map(([facet, stages]) => [facet, this.guard(undefined, stages)])) };
      }
      case "$out":
      case "$merge":
        throw refused(`\`${name}\` writes, and this service only reads.`);
    }
    if (sourceStages.has(name) && masks.length > 0) throw aheadOfMask(name);
    if (!sourceStages.has(name) && !plainStages.has(name))
      throw refused(`Toolgate doesn't know the stage \`${shorten(name, 50)}\` to be safe, so it doesn't run it.`);
    // Leaving a masked field out is no reading of it.
    const read =
      name === "$project" && isJsonObject(body) ? Object.entries(body).filter(([, kept]) => kept) : undefined;
    this.expressions.push(read ? Object.fromEntries(read) : body);
    return { [name]: body };
  }

  private guardLookup(options: JsonObject): JsonObject {
    const { from, localField, foreignField, pipeline } = options;
    // The join is made before its pipeline runs.
    const joined = this.use(from).find((mask) => typeof foreignField === "string" && overlaps(foreignField, mask));
    if (joined) throw maskedField(joined);
    this.expressions.push(typeof localField === "string" ? `$${localField}` : null, options.let ?? null);
    const stages = this.guard(from, pipeline);
    return pipeline === undefined && stages.length === 0 ? options : { ...options, pipeline: stages };
  }
}

function optionsOf(stage: string, body: Json, known?: string): JsonObject {
  if (!isJsonObject(body)) throw invalidArgument("pipeline", `must give \`${stage}\` an object`);
  const unknown = known && Object.keys(body).find((name) => !known.split(" ").includes(name));
  if (unknown)
    throw refused(`Toolgate doesn't know the option \`${shorten(unknown, 50)}\` of \`${stage}\` to be safe.`);
  return body;
}

/** Each view's definition, by its name. */
export type Views = Map<string, unknown>;

/** Every text in a definition, since any could name a collection. */
const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : typeof value === "object" && value ? Object.values(value).flatMap(textsIn) : [];

/** A view can rename and compute, so one that draws on a masked collection, however indirectly, can't be read. */
export function requireSafeView(policy: DataPolicy, views: Views, view: string): void {
  const sources = new Set(textsIn(views.get(view)));
  for (const source of sources) {
    if (masksOf(policy, source.replace(/^system\.buckets\./, "")).length > 0)
      throw refused(
        `The view \`${view}\` draws on \`${source}\`, which has masked fields. Read that collection itself.`,
      );
    for (const further of textsIn(views.get(source))) sources.add(further);
  }
}
