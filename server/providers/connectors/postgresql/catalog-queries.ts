// Objects that came with the server have ids below this.
const firstUserOid = 16384;

const kindOf = `CASE
  WHEN c.oid < ${firstUserOid} OR n.nspname ~ '^(pg_|information_schema$)' OR c.relkind NOT IN ('r', 'p', 'v', 'm', 'f') THEN 'system'
  WHEN c.relkind = 'v' THEN 'view' WHEN c.relkind = 'm' THEN 'materialized view' WHEN c.relkind = 'f' THEN 'foreign'
  ELSE 'table' END`;

const nameOf = `n.nspname AS schema, c.relname AS name, pg_catalog.pg_table_is_visible(c.oid) AS "isDefault"`;
const relations = "pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace";

/** Takes the names, quoted. `to_regclass` finds each as a statement would. */
export const relationsQuery = `
SELECT asked.place, c.oid::pg_catalog.int8, ${nameOf}, ${kindOf} AS kind,
  CASE WHEN c.relkind IN ('v', 'm') AND c.oid >= ${firstUserOid} THEN pg_catalog.pg_get_viewdef(c.oid) END AS definition,
  c.relhassubclass OR EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid) AS "hasRelatives",
  (SELECT pg_catalog.json_agg(col ORDER BY attnum) FROM (
    SELECT attnum, attname AS name, pg_catalog.format_type(atttypid, atttypmod) AS type, NOT attnotnull AS "isNullable",
      attnum = ANY ((SELECT conkey FROM pg_catalog.pg_constraint WHERE conrelid = c.oid AND contype = 'p')::pg_catalog.int2[]) AS "isKey",
      attgenerated <> '' AS "isGenerated", pg_catalog.col_description(c.oid, attnum) AS comment,
      (SELECT pg_catalog.pg_get_expr(adbin, adrelid) FROM pg_catalog.pg_attrdef WHERE adrelid = c.oid AND adnum = attnum) AS expression
    FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) col) AS columns
FROM pg_catalog.unnest($1::pg_catalog.text[]) WITH ORDINALITY asked(name, place)
JOIN (${relations}) ON c.oid = pg_catalog.to_regclass(asked.name)`;

/** Takes tables' ids. A table shares rows with its descendants, and with every ancestor of its own or of theirs. */
export const relativesQuery = `
WITH RECURSIVE below(root, id) AS (
  SELECT id, id FROM pg_catalog.unnest($1::pg_catalog.oid[]) id
  UNION SELECT root, inhrelid FROM below JOIN pg_catalog.pg_inherits ON inhparent = id
), family(root, id, is_above) AS (
  SELECT root, id, false FROM below
  UNION SELECT root, inhparent, is_above OR id = root FROM family JOIN pg_catalog.pg_inherits ON inhrelid = id
)
SELECT root::pg_catalog.int8, n.nspname AS schema, c.relname AS name,
  is_above AS "isAbove", pg_catalog.pg_get_partkeydef(id) AS "partitionKey",
  (SELECT pg_catalog.json_agg(pg_catalog.json_build_array(attname, pg_catalog.pg_get_expr(adbin, adrelid)))
    FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE attrelid = id AND attgenerated <> '' AND NOT is_above) AS generated
FROM family JOIN (${relations}) ON c.oid = id`;

export const listQuery = `
SELECT ${nameOf}, ${kindOf} AS kind,
  CASE WHEN c.reltuples >= 0 AND c.relkind <> 'v' THEN c.reltuples::pg_catalog.int8 END AS "estimatedRows"
FROM ${relations}
WHERE ${kindOf} <> 'system' AND pg_catalog.has_schema_privilege(n.oid, 'USAGE')
  AND pg_catalog.has_any_column_privilege(c.oid, 'SELECT, INSERT, UPDATE')
ORDER BY 3 DESC, 1, 2`;

const columnNames = (table: string, numbers: string) => `ARRAY(
  SELECT attname FROM pg_catalog.unnest(${numbers}) WITH ORDINALITY k(number, place)
  JOIN pg_catalog.pg_attribute ON attrelid = ${table} AND attnum = number ORDER BY place)`;

export const indexesQuery = `
SELECT c.relname AS name, ${columnNames("indrelid", "indkey::pg_catalog.int2[]")} AS columns, indisunique AS unique
FROM pg_catalog.pg_index JOIN pg_catalog.pg_class c ON c.oid = indexrelid
WHERE indrelid = pg_catalog.to_regclass($1) ORDER BY 1`;

export const foreignKeysQuery = `
SELECT ${columnNames("conrelid", "conkey")} AS columns, ${columnNames("confrelid", "confkey")} AS references,
  (SELECT pg_catalog.to_json(t) FROM (SELECT ${nameOf} FROM ${relations} WHERE c.oid = confrelid) t) AS table
FROM pg_catalog.pg_constraint WHERE conrelid = pg_catalog.to_regclass($1) AND contype = 'f' ORDER BY conname`;

const idOf = (catalog: string) => `'pg_catalog.${catalog}'::pg_catalog.regclass`;

const inExtension = (catalog: string, id: string) =>
  `EXISTS (SELECT FROM pg_catalog.pg_depend WHERE classid = ${idOf(catalog)} AND objid = ${id} AND deptype = 'e')`;

/** Takes a table's name, quoted. Its partitions and children may have constraints of their own. */
export const tiedColumnsQuery = `
WITH RECURSIVE below(id) AS (
  SELECT pg_catalog.to_regclass($1)::pg_catalog.oid
  UNION SELECT inhrelid FROM below JOIN pg_catalog.pg_inherits ON inhparent = id
)
SELECT pg_catalog.array_agg(attname) AS columns
FROM below JOIN pg_catalog.pg_depend ON refclassid = ${idOf("pg_class")} AND refobjid = id
JOIN pg_catalog.pg_attribute ON attrelid = id AND attnum = refobjsubid
WHERE classid IN (${idOf("pg_constraint")}, ${idOf("pg_attrdef")}) OR classid = ${idOf("pg_class")} AND (objsubid > 0
  OR EXISTS (SELECT FROM pg_catalog.pg_index WHERE indexrelid = objid AND (indisunique OR indisexclusion)))
GROUP BY classid, objid, objsubid`;

const isNamed = (prefix: string, isFound: string) => `${prefix}name = asked.name AND CASE
  WHEN asked.schema IS NULL THEN ${isFound}
  ELSE ${prefix}namespace = (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = asked.schema) END`;

// One that is hidden by another with the same types is still reached through its defaults and its arguments' names.
const isReachable = `pg_catalog.pg_function_is_visible(oid)
  OR (pronargdefaults > 0 OR provariadic <> 0 OR proargnames IS NOT NULL)
  AND (SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = pronamespace) = ANY (pg_catalog.current_schemas(true))`;

const takes = (type: string) => `'pg_catalog.${type}'::pg_catalog.regtype::pg_catalog.oid = ANY (p.proargtypes)`;

/**
 * Takes the calls' kinds, schemas and names, and gives the functions that each might run. A user's type other than an
 * enum counts as a user's function, since a domain's checks run code and a table's type shows its columns. A call
 * `f(x)` may be a cast to the domain `f`, and a cast to an array or a domain runs those to the type under it.
 */
export const candidatesQuery = `
SELECT asked.place, p.proname AS name, p.provolatile AS volatility,
  CASE WHEN p.oid < ${firstUserOid} THEN 'builtin' WHEN ${inExtension("pg_proc", "p.oid")} THEN 'extension' ELSE 'user' END AS origin,
  (SELECT typtype IN ('p', 'c', 'd') FROM pg_catalog.pg_type WHERE oid = p.proargtypes[0]) AS "takesRow",
  ${takes("cstring")} AS "isInput", ${takes("regclass")} OR p.pronargs > 1 AND ${takes("oid")} AS "looksUp"
FROM ROWS FROM (
  pg_catalog.unnest($1::pg_catalog.text[]), pg_catalog.unnest($2::pg_catalog.name[]), pg_catalog.unnest($3::pg_catalog.name[])
) WITH ORDINALITY asked(kind, schema, name, place),
LATERAL (
  SELECT oid FROM pg_catalog.pg_proc WHERE ${isNamed("pro", isReachable)}
    AND (kind = 'function' OR kind = 'attribute' AND pronargs > 0 AND pronargs - pronargdefaults <= 1)
  UNION ALL
  SELECT oprcode::pg_catalog.oid FROM pg_catalog.pg_operator
  WHERE kind = 'operator' AND oid >= ${firstUserOid} AND ${isNamed("opr", "pg_catalog.pg_operator_is_visible(oid)")}
  UNION ALL
  SELECT CASE WHEN t.oid < ${firstUserOid} OR typtype = 'e' OR ${inExtension("pg_type", "t.oid")}
    THEN castfunc ELSE 0 END
  FROM pg_catalog.pg_type t LEFT JOIN pg_catalog.pg_cast c ON c.oid >= ${firstUserOid} AND castfunc <> 0 AND casttarget IN (
    t.oid, t.typelem, t.typbasetype, (SELECT e.typbasetype FROM pg_catalog.pg_type e WHERE e.oid = t.typelem))
  WHERE (kind = 'type' OR kind = 'attribute' AND typtype <> 'c' OR kind = 'function' AND typtype = 'd')
    AND ${isNamed("typ", "pg_catalog.pg_type_is_visible(t.oid)")}
) found(id)
LEFT JOIN LATERAL (SELECT oid, proname, provolatile, proargtypes, pronargs FROM pg_catalog.pg_proc WHERE oid = found.id OFFSET 0) p ON true
WHERE found.id IS NOT NULL`;

export const typesQuery = `
SELECT oid::pg_catalog.int8, pg_catalog.format_type(oid, NULL) AS name,
  CASE WHEN typcategory = 'A' AND typdelim = ',' AND typname ~ '^_' THEN typelem::pg_catalog.int8 END AS element
FROM pg_catalog.pg_type WHERE oid = ANY ($1::pg_catalog.oid[])`;

export const aboutQuery = `
SELECT pg_catalog.current_setting('server_version') AS version, current_user AS user,
  pg_catalog.current_setting('is_superuser') = 'on' AS "isAdmin"`;
