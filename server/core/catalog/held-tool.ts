import { deflateSync, inflateSync } from "node:zlib";
import type { Tool } from "@/server/platform/database/generated/sqlite/client";
import { interned } from "@/server/platform/text";
import type { Declarations, StoredDefinition } from "./stored-definition";

/** What a catalog needs of a tool's row. */
export type ToolRow = StoredDefinition & Pick<Tool, "id" | "name" | "settings" | "missingSince">;

/** A pack is about this large, so opening one takes a small part of the time that compiling a schema does. */
const packCharacters = 32_000;
/** Less isn't worth compressing, and more would hold up calls. */
const [minCharacters, maxCharacters] = [8000, 1_000_000];

let opened: { pack: Pack; bytes: Buffer } | undefined;

/** The texts of neighbouring tools, compressed together, since they are much alike. */
class Pack {
  // As text, since a small buffer would keep alive the larger one that it was cut from.
  private readonly compressed: string;
  private readonly starts = [0];

  constructor(texts: string[]) {
    const pieces = texts.map((text) => Buffer.from(text));
    for (const { length } of pieces) this.starts.push((this.starts.at(-1) as number) + length);
    this.compressed = deflateSync(Buffer.concat(pieces), { level: 1 }).toString("latin1");
  }

  at(place: number): string {
    if (opened?.pack !== this) {
      const chunkSize = (this.starts.at(-1) as number) + 1;
      opened = { pack: this, bytes: inflateSync(Buffer.from(this.compressed, "latin1"), { chunkSize }) };
    }
    return opened.bytes.toString("utf8", this.starts[place], this.starts[place + 1]);
  }
}

type LightRow = Omit<Tool, keyof Declarations>;

type Texts = Pick<readonly string[], "at">;

/** A row as it stays in memory. Schemas and bindings are most of a large catalog, and few are ever read twice. */
export class HeldTool implements ToolRow {
  readonly id: string;
  readonly name: string;
  readonly sourceKey: string;
  readonly sourceName: string;
  readonly description: string;
  readonly effect: string;
  readonly deprecated: boolean;
  readonly settings: string;
  readonly missingSince: Date | null;
  readonly updatedAtMs: number;

  constructor(
    row: LightRow,
    private readonly texts: Texts,
    private readonly place: number,
  ) {
    this.id = interned(row.id);
    this.name = row.name;
    this.sourceKey = row.sourceKey;
    this.sourceName = row.sourceName;
    this.description = row.description;
    this.effect = interned(row.effect);
    this.deprecated = row.deprecated;
    this.settings = interned(row.settings);
    this.missingSince = row.missingSince;
    this.updatedAtMs = row.updatedAt.getTime();
  }

  get inputSchema(): string {
    return this.texts.at(this.place * 2) as string;
  }

  get binding(): string {
    return this.texts.at(this.place * 2 + 1) as string;
  }
}

/** Rows that are next to each other share a pack. */
export function holdTools(rows: readonly LightRow[]): HeldTool[] {
  const held: HeldTool[] = [];
  let [start, characters] = [0, 0];
  for (const [index, { inputSchema, binding }] of rows.entries()) {
    characters += inputSchema.length + binding.length;
    if (characters < packCharacters && index < rows.length - 1) continue;
    const neighbours = rows.slice(start, index + 1);
    const plain = neighbours.flatMap((row) => [row.inputSchema, row.binding]);
    const texts = characters < minCharacters || characters > maxCharacters ? plain : new Pack(plain);
    held.push(...neighbours.map((row, place) => new HeldTool(row, texts, place)));
    [start, characters] = [index + 1, 0];
  }
  return held;
}
