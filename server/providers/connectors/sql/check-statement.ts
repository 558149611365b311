import { ToolgateError } from "@/server/platform/errors";
import { mentions, type Access } from "./access";
import { policyNameOf, type Catalog, type Relation } from "./catalog";
import { requireWritable } from "./check-write";
import { sqlLimits } from "./limits";
import { forbiddenTable, invalidSql, refuse, refuseConstruct } from "./refusals";
import type { Mask, Row } from "./scope";
import { writeName, type Statement, type TableName, type TableSource } from "./statement";
import { MaskTracer, type Findings } from "./trace-masks";

/** The refusals that need no catalog. */
export function admitStatement({ kind, verb }: Statement, access: Access, writes: boolean): void {
  if (!writes && (kind === "write" || kind === "define"))
    throw refuseConstruct(verb, "query only reads. Writes go through execute_statement, if an admin has allowed them");
  if (access.isRestricted && (kind === "inspect" || kind === "define"))
    throw refuseConstruct(verb, "it could reach past the tables and masks of the access policy");
}

const keyOf = ({ schema, name }: TableName) => JSON.stringify([schema, name]);

/** Judges one call's statement, and the tables and views under it, by the access policy. */
export class Checker {
  private readonly relations = new Map<string, Relation | undefined>();
  private readonly masks = new Map<string, Map<string, Mask>>();
  /** By view, a masked column of any table under it. */
  private readonly masksBelow = new Map<string, Mask>();

  constructor(
    private readonly catalog: Catalog,
    private readonly access: Access,
  ) {}

  async check(statement: Statement, writes: boolean): Promise<Findings> {
    admitStatement(statement, this.access, writes);
    return (await this.trace(statement, writes, 0)).findings;
  }

  /** Refuses a table that the policy doesn't allow, in the same words whether or not it exists. */
  async open(name: TableName) {
    await this.load([name]);
    const relation = this.relations.get(keyOf(name));
    if (relation ? !this.access.allows(relation) : this.access.listsTables) throw forbiddenTable(writeName(name));
    if (!relation) throw invalidSql(`No table is named \`${writeName(name)}\`. list_tables shows those that exist.`);
    return { relation, masks: await this.masksOf(relation, 0) };
  }

  async load(names: TableName[]): Promise<void> {
    const missing = [...new Map(names.map((name) => [keyOf(name), name]))].filter(([key]) => !this.relations.has(key));
    if (missing.length === 0) return;
    const found = await this.catalog.findRelations(missing.map(([, name]) => name));
    missing.forEach(([key], index) => this.relations.set(key, found[index]));
  }

  private async trace(statement: Statement, writes: boolean, depth: number): Promise<{ row: Row; findings: Findings }> {
    await this.load(statement.tables);
    const tracer = new MaskTracer({
      open: (source) => (depth === 0 ? this.openSource(source) : this.openUnderView(source.table, depth)),
      exists: (table) => this.relations.get(keyOf(table)) !== undefined,
      foldsColumns: this.catalog.foldsColumns,
      isView: depth > 0,
    });
    const row = await tracer.trace(statement.query);
    const calls = [...statement.calls, ...tracer.findings.attributes];
    const distinct = [...new Map(calls.map((call) => [JSON.stringify(call), call])).values()];
    if (distinct.length > 0) await this.catalog.checkCalls(distinct, { seesServer: !this.access.isRestricted, writes });
    return { row, findings: tracer.findings };
  }

  private async openSource({ table, target }: TableSource) {
    const opened = await this.open(table);
    const maskBelow = this.masksBelow.get(keyOf(opened.relation));
    if (target) await requireWritable({ ...opened, maskBelow, updated: target.updated ?? [] }, this.catalog);
    return opened;
  }

  /** An allowed view may read tables that are not allowed themselves. Their masks still hold. */
  private async openUnderView(name: TableName, depth: number) {
    const relation = this.relations.get(keyOf(name));
    if (relation) return { relation, masks: await this.masksOf(relation, depth) };
    if (this.access.hasMasks) throw refuse("It reads a table that this database user can't see.");
    const unseen: Relation = { schema: "", ...name, isDefault: false, kind: "table", columns: [] };
    return { relation: unseen, masks: new Map<string, Mask>() };
  }

  private async masksOf(relation: Relation, depth: number): Promise<Map<string, Mask>> {
    const known = this.masks.get(keyOf(relation));
    if (known) return known;
    const { access } = this;
    const table = policyNameOf(relation);
    const refuseTable = (reason: string) => refuse(`\`${table}\` can't be read: ${reason}`, { table });
    if (this.catalog.holdsCredentials(relation)) throw refuseTable("it holds credentials.");
    if (relation.kind === "system" && access.isRestricted)
      throw refuseTable(
        "the system catalogs show more than the access policy allows. Use list_tables and describe_table.",
      );
    if (relation.kind === "foreign" && access.hasMasks && !access.names(relation))
      throw refuseTable("its rows come from elsewhere, and may hold masked values. An admin can allow it by name.");
    const lost = access.lostMask(relation);
    if (lost)
      throw refuseTable(
        `the masked column \`${lost}\` can't be found, and may have been renamed. An admin can mask its new name, and take the old one out of the access policy.`,
      );

    const masks = new Map<string, Mask>();
    try {
      for (const [name, { column }] of await this.masksUnder(relation, depth)) masks.set(name, { column, view: table });
    } catch (error) {
      if (!(error instanceof ToolgateError) || !/^(PERMISSION_DENIED|INVALID_ARGUMENTS)$/.test(error.code)) throw error;
      throw refuseTable(`this view's own query is not provably safe. ${error.message}`);
    }
    for (const name of access.maskedColumns(relation)) masks.set(name, { column: `${table}.${name}` });
    for (const [name, { column }] of masks)
      if (relation.partitionKeys?.some((key) => mentions(key, name)))
        throw refuseTable(`being in this partition tells a row's masked \`${column}\`. Read its parent.`);
    this.masks.set(keyOf(relation), masks);
    return masks;
  }

  /** The columns of a view that come from masked ones. */
  private async masksUnder(view: Relation, depth: number): Promise<[string, Mask][]> {
    const { kind, definition, columns } = view;
    const { hasMasks } = this.access;
    // A materialized view runs nothing when it is read, so only its values matter.
    if (kind !== "view" && !(kind === "materialized view" && hasMasks)) return [];
    if (!definition) {
      if (hasMasks) throw refuse("This database user can't see it, and needs the privilege SHOW VIEW.");
      return [];
    }
    if (depth >= sqlLimits.nestedViews) throw refuse(`Views are nested more than ${sqlLimits.nestedViews} deep.`);
    const statement = this.catalog.parse(definition);
    const { row } = await this.trace(statement, false, depth + 1);
    for (const table of statement.tables) {
      const key = keyOf(this.relations.get(keyOf(table)) ?? table);
      const [mask = this.masksBelow.get(key)] = this.masks.get(key)?.values() ?? [];
      if (mask) this.masksBelow.set(keyOf(view), mask);
    }
    const isAligned = row.isExact && row.columns.length === columns.length;
    return columns.flatMap(({ name }, index): [string, Mask][] => {
      const mask = isAligned ? row.columns[index]?.mask : row.mask;
      return mask ? [[name, mask]] : [];
    });
  }
}
