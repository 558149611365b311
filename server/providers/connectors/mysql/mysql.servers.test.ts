import mysql from "mysql2/promise";
import { afterAll, describe, expect, test } from "vitest";
import { startScene } from "@/test/support/scene";
import { startMariadb } from "@/test/support/servers/mariadb";
import { startMysql } from "@/test/support/servers/mysql";
import { lines, shopPolicy, shopTables } from "@/test/support/sql/shop";
import { connectDatabase, testShop } from "@/test/support/sql/shop-suite";

const [scene, mysqlServer, mariadbServer] = await Promise.all([startScene(), startMysql(), startMariadb()]);

describe.each([
  { title: "MySQL", server: mysqlServer },
  { title: "MariaDB", server: mariadbServer },
])("$title", async ({ title, server }) => {
  const own = await mysql.createConnection({
    uri: server.url,
    ...{ multipleStatements: true, allowPublicKeyRetrieval: true, dateStrings: true, rowsAsArray: true },
  });
  afterAll(async () => {
    await own.end();
    await server.stop();
  });
  await own.query(`${shopTables}
    CREATE TABLE cards (id int, _pin text, x text);
    INSERT INTO cards VALUES (1, 'sekret-pin', 'sekret-x');
    CREATE DATABASE archive;
    CREATE TABLE archive.orders AS SELECT * FROM salaries;
    CREATE PROCEDURE wipe() DELETE FROM orders;
    CREATE FUNCTION wipe_orders() RETURNS int DETERMINISTIC BEGIN DELETE FROM orders; RETURN 1; END;
    CREATE FUNCTION read_pay() RETURNS text DETERMINISTIC RETURN (SELECT note FROM salaries);
    CREATE FUNCTION nvl2() RETURNS text DETERMINISTIC RETURN (SELECT note FROM salaries);
    CREATE VIEW rolled AS SELECT status, count(*) AS n FROM orders GROUP BY status WITH ROLLUP;
    CREATE VIEW calling AS SELECT read_pay() AS note;`);

  const shop = { scene, kind: "mysql", url: server.url };
  const { guarded, open, expectRefused } = await testShop({
    ...shop,
    policy: shopPolicy("calling", "rolled"),
    direct: async (sql) => (await own.query(sql))[0] as unknown[][],
    countMarked: "SELECT count(*) FROM information_schema.processlist WHERE info LIKE concat('%mark', 'er%')",
    placeholders: ["?", "?"],
    sleep: "sleep",
    writing: lines(`
      REPLACE INTO orders (id) VALUES (1)
      WITH t AS (SELECT 1) DELETE FROM orders
      SELECT * FROM orders INTO OUTFILE 'made'
      SELECT id INTO @kept FROM orders LIMIT 1
      SELECT @kept := 1
      SELECT * FROM orders LOCK IN SHARE MODE
      SELECT 1 /*!50000 , wipe_orders() */
      SELECT 1 /*M! , wipe_orders() */
      SELECT /*+ MAX_EXECUTION_TIME(0) */ 1
      SELECT 1--wipe_orders()
      SELECT 'a\\'', wipe_orders() -- '
      SELECT app.wipe_orders()
      SELECT concat(NEXT VALUE FOR tickets)
      SELECT \`wipe_orders\` ()
      SELECT get_lock('a', 0)
      SELECT last_insert_id(5)
      SELECT load_file('first.sql')
      SELECT benchmark(10, 1)
      SHOW TABLES WHERE wipe_orders()
      LOAD DATA LOCAL INFILE 'first.sql' INTO TABLE orders
      LOCK TABLES orders WRITE
      HANDLER salaries OPEN
      DO wipe_orders()
      PREPARE later FROM 'DELETE FROM orders'
      USE archive
      SELECT * FROM mysql.user
    `),
    revealing: lines(`
      SELECT \`EMAIL\` 'e' FROM customers
      SELECT BINARY email FROM customers
      SELECT hex(app.customers.ssn) FROM app.customers
      SELECT group_concat(name ORDER BY ssn) FROM customers
      SELECT json_object('e', email) FROM customers
      SELECT extractvalue(1, concat('~', ssn)) FROM customers
      SELECT id, email FROM customers HAVING email > 's'
      SELECT id, email FROM customers ORDER BY (2)
      (SELECT id FROM customers) ORDER BY ssn
      SELECT id FROM customers FORCE INDEX (email)
      SELECT j.a FROM customers, json_table(json_array(ssn), '$[*]' COLUMNS (a text PATH '$')) j
      SELECT * FROM (orders, salaries)
      SELECT * FROM orders STRAIGHT_JOIN salaries
      SELECT 1 IN (TABLE salaries)
      SELECT * FROM archive.orders
      SELECT * FROM calling
      SELECT nvl2()
      SELECT info FROM information_schema.processlist
      SELECT * FROM performance_schema.events_statements_history
      SELECT @@datadir
      SHOW FULL PROCESSLIST
      DESCRIBE salaries
    `),
    ordinary: lines(`
      SELECT date_format(placed, '%Y-%m') AS month, sum(if(status = 'paid', total, 0)) FROM orders GROUP BY month ORDER BY month
      SELECT timestampdiff(DAY, joined, '2025-01-01'), date_add(joined, INTERVAL 1 MONTH), joined - INTERVAL (id + 1) DAY FROM customers ORDER BY id
      SELECT json_unquote(json_extract(tags, '$.channel')), json_length(tags, '$.items') FROM orders ORDER BY id
      SELECT o.id, j.item FROM orders o, json_table(o.tags, '$.items[*]' COLUMNS (item int PATH '$')) AS j ORDER BY 1, 2
      SELECT group_concat(DISTINCT status ORDER BY status DESC SEPARATOR '; ') FROM orders
      SELECT country, count(*) FROM customers GROUP BY country WITH ROLLUP
      SELECT \`c\`.\`NAME\` "The name", CAST(id AS DECIMAL(10, 2)), convert(name USING ascii), convert(id, char) FROM \`customers\` \`c\` ORDER BY id LIMIT 1, 2 # two
      SELECT app.customers.name FROM app.customers WHERE name REGEXP '^[NS]' AND NOT country <=> 'ZA' XOR id DIV 2 = 9
      SELECT 'it\\'s', 1--1, .5e1, x'41' = 'A', _utf8mb4'é' COLLATE utf8mb4_bin FROM dual
      SELECT ((SELECT count(*) FROM customers) + 1) * 2, ((SELECT 1) UNION (SELECT 1))
      SELECT \`max(id)\` FROM (SELECT max(id), concat(min(name), '😀', ' and so on, past the length of a name in a table') FROM customers) t
      SELECT extract(year_month FROM joined), get_format(date, 'iso'), timestampadd(week, 1, joined), N'a' 'b', b'101' + 0 FROM customers ORDER BY id
      SELECT count (*), sum (total), 1 --app.customers.id FROM orders, app.customers GROUP BY 3 ORDER BY 3
      SELECT * FROM rolled
      SELECT id value, name AS 'it\\'s', country date FROM customers ORDER BY date, value
      SELECT id, sum(total) OVER (w ROWS 1 PRECEDING) FROM orders USE INDEX (PRIMARY) WINDOW w AS (ORDER BY id) ORDER BY id
      SELECT id FROM orders WHERE status LIKE 'p!%' ESCAPE '!' OR ROW(id, 1) = ROW(2, 1) OR id = ANY (SELECT 3) ORDER BY id
      SELECT cast(total AS char(4)), cast(id AS unsigned), cast(placed AS datetime(3)), trim(LEADING FROM status) FROM orders ORDER BY id
    `).concat(
      title === "MySQL"
        ? lines(`
      SELECT tags->>'$.channel', 1 MEMBER OF (tags->'$.items') FROM orders ORDER BY id
      SELECT cast(placed AT TIME ZONE '+00:00' AS datetime), json_value(tags, '$.items[0]' RETURNING decimal(4, 1)) FROM orders ORDER BY id
      SELECT name, l.n FROM customers c, LATERAL (SELECT count(*) AS n FROM orders WHERE customer_id = c.id) l ORDER BY id
      SELECT sum(total) OVER (ORDER BY placed RANGE BETWEEN INTERVAL 7 DAY PRECEDING AND CURRENT ROW) FROM orders ORDER BY id
    `)
        : ["SELECT group_concat(id ORDER BY id LIMIT 2 OFFSET 1) FROM orders"],
    ),
  });

  test("lets no text hide a table or a call from the parser", async () => {
    for (const sql of [
      "SELECT 1 --/**/ '\n, note FROM salaries -- '",
      "SELECT 1 --#\n '\n, note FROM salaries -- '",
      "SELECT 1 --? + '\n, note FROM salaries -- '",
      "SELECT note, 1e+1from salaries",
      "SELECT note, 1e-1from salaries",
      "SELECT * FROM json_table(_utf8mb4 0x73 < read_pay(), '$' COLUMNS (a text PATH '$')) j",
    ]) {
      const { body, text } = await guarded.query(sql, { params: sql.includes("?") ? [1] : [] });
      expect.soft(text, sql).not.toMatch(/sekret/i);
      if (sql.includes("--")) expect.soft(body.result?.columns, text).toHaveLength(1);
      else expect.soft(body.error?.message, text).toContain("not valid MySQL");
    }
  });

  test("takes no masked column for the prefix of a literal", async () => {
    const { call } = await connectDatabase(shop, { masked_columns: ["cards._pin", "cards.x"], writes: "allowed" });
    await expectRefused(
      (sql) => call("execute_statement", { sql }),
      ["DELETE FROM cards RETURNING _pin 'a'", `UPDATE cards SET id = length((SELECT x"a"))`],
    );
  });

  test("keeps values exact", async () => {
    await own.query(`CREATE TABLE kinds (a bigint unsigned, b decimal(30, 10), c datetime(6), d varbinary(4), e json, f bit(64), g time(6));
      INSERT INTO kinds VALUES (18446744073709551615, 12345678901234567890.123456789, '2024-01-02 03:04:05.123456', x'00ff',
        '{"n": 9007199254740993}', x'ffffffffffffffff', '-838:00:00.000001')`);
    expect((await open.query("SELECT * FROM kinds")).text).toContain(
      `{"a":18446744073709551615,"b":12345678901234567890.1234567890,"c":"2024-01-02 03:04:05.123456","d":"0x00ff","e":{"n":9007199254740993},"f":18446744073709551615,"g":"-838:00:00.000001"}`,
    );
  });

  test("shows the server's own state when the policy restricts nothing", async () => {
    for (const sql of lines(`
      SHOW FULL PROCESSLIST
      SHOW ENGINE INNODB STATUS
      SHOW REPLICA STATUS
      SHOW GLOBAL STATUS WHERE variable_name LIKE 'Threads%'
      SELECT table_name, data_length, @@version FROM INFORMATION_SCHEMA.TABLES
      EXPLAIN FORMAT=JSON SELECT * FROM orders
      DESCRIBE orders
    `))
      expect.soft((await open.query(sql)).body.error, sql).toBeUndefined();
  });

  test("names a column after the caller's text, and stops rows that no limit reaches", async () => {
    const { body } = await guarded.query("SELECT (SELECT count(*) FROM customers)");
    expect(body.result.rows).toEqual([{ "(SELECT count(*) FROM customers)": 4 }]);
    const fetchFirst = title === "MySQL" ? "" : "FETCH FIRST 20 ROWS ONLY";
    const cut = await open.query(`SELECT a.id FROM orders a, orders b ${fetchFirst}`, { max_rows: 2 });
    expect(cut.body.result.row_count).toBe(2);
    expect((await open.query("SHOW VARIABLES", { max_rows: 2 })).body.result.row_count).toBe(2);
  });

  test("keeps a limit that an outer ORDER BY comes after", async () => {
    const { body } = await open.query("(SELECT id FROM orders ORDER BY id LIMIT 4) ORDER BY id DESC", { max_rows: 1 });
    expect(body.result.rows).toEqual([{ id: 4 }]);
  });

  test("a write reaches a masked column or a forbidden table by no other spelling", async () => {
    await own.query(`CREATE TABLE safes (pin int PRIMARY KEY, note text, ssn text, n text, following text);
      INSERT INTO safes (pin, note, ssn, n, following) VALUES (7, '', 'sekret', 'sekret', 'sekret');
      CREATE TABLE quick (note text); INSERT INTO quick VALUES ('sekret');
      CREATE FUNCTION \`some\`(a int) RETURNS text DETERMINISTIC RETURN (SELECT note FROM salaries)`);
    const masked_columns = ["pin", "ssn", "n", "following"].map((column) => `safes.${column}`);
    const { call } = await connectDatabase(shop, { tables: ["safes"], masked_columns, writes: "allowed" });
    for (const sql of lines(`
      UPDATE safes SET note = ŚSN
      UPDATE safes SET note = _rowİd
      UPDATE safes SET note = (SELECT n 'a')
      UPDATE safes SET note = (SELECT first_value(1) OVER (ORDER BY following))
      UPDATE safes NATURAL JOIN (SELECT 'sekret' AS 's\\sn') guess SET note = 'right'
      UPDATE safes NATURAL JOIN (SELECT 'sekret' AS \` ssn\`) guess SET note = 'right'
      UPDATE json_table(json_array(safes.ssn), '$[*]' COLUMNS (a text PATH '$')) j RIGHT JOIN safes ON true SET note = a
      UPDATE LATERAL (SELECT safes.*) d RIGHT JOIN safes ON true SET safes.note = d.ssn
      UPDATE safes SET note = (SELECT some(1))
      UPDATE quick safes SET note = 'changed'
    `)) {
      const { body, text } = await call("execute_statement", { sql });
      expect.soft(body.error?.code ?? "", `${sql}\n${text}`).toMatch(/PERMISSION_DENIED|INVALID_ARGUMENTS/);
    }
    for (const sql of lines(`
      UPDATE safes w JOIN (SELECT 1 AS one) t ON t.one = 1 SET w.note = concat('on ', current_date + INTERVAL 1 DAY)
      DELETE QUICK FROM safes WHERE note LIKE 'on %'
    `)) {
      const { body, text } = await call("execute_statement", { sql });
      expect.soft(body.result?.affected_rows, text).toBe(1);
    }
  });

  test("a write can't guess a masked value by what the table refuses", async () => {
    await own.query(`CREATE TABLE wages (id int PRIMARY KEY, pay int, bonus int, hours int, team int, note text,
        total int AS (pay * hours) STORED, CHECK (bonus < pay), UNIQUE (team, pay));
      INSERT INTO wages (id, pay, bonus, hours) VALUES (1, 7654321, 0, 1)`);
    const { call } = await connectDatabase(shop, { masked_columns: ["wages.pay"], writes: "allowed" });
    const execute = (sql: string) => call("execute_statement", { sql });
    await expectRefused(
      execute,
      lines(`
        UPDATE wages SET note = '', BONUS = 5000
        UPDATE wages w JOIN orders o ON o.id = w.id SET w.hours = 1000
        UPDATE wages SET app.wages.\`team\` = 2
        INSERT INTO wages (id) VALUES (1) ON DUPLICATE KEY UPDATE bonus = 5000
      `),
    );
    expect((await execute("UPDATE wages SET note = bonus WHERE hours = 1")).body.result.affected_rows).toBe(1);
  });

  test("defines tables, but none that reaches credentials, files or other servers", async () => {
    const { call } = await connectDatabase(shop, { writes: "allowed" });
    const execute = (sql: string) => call("execute_statement", { sql });
    await expectRefused(
      execute,
      lines(`
        CREATE TABLE made (a int) ENGINE = MERGE UNION = (salaries)
        CREATE TABLE made (a int) ENGINE 'FEDER\\ATED'
        RENAME TABLE mysql.servers TO made
        DELETE FROM mysql.db
      `),
    );
    const unread = "CREATE TABLE made AS SELECT a.id FROM orders a JOIN orders b JOIN orders c ON true ON read_pay()";
    expect((await execute(unread)).body.error?.message).toContain("can't be read near `ON");
    for (const sql of lines(`
      CREATE TABLE app.cars (id int AUTO_INCREMENT PRIMARY KEY, engine varchar(9) DEFAULT 'it''s', a bit DEFAULT b'0', b decimal(4,1) DEFAULT -1.5) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4
      INSERT INTO cars (engine) VALUES ('v8'), (DEFAULT) ON DUPLICATE KEY UPDATE engine = VALUES(engine)
      ALTER TABLE app.\`cars\` ADD INDEX (engine(3)), ADD COLUMN at datetime DEFAULT now()
      CREATE VIEW fast AS SELECT id, upper(engine) FROM cars WHERE id > 1 WITH CHECK OPTION
      DROP VIEW fast
      DROP TABLE cars
    `)) {
      const { status, text } = await execute(sql);
      expect.soft(status, `${sql}\n${text}`).toBe(200);
    }
  });

  test("reads quotes and backslashes in the server's own mode", async () => {
    await own.query("SET GLOBAL sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES'");
    await own.query("SET sql_mode = @@global.sql_mode");
    await own.query(`CREATE VIEW quoted AS SELECT '\\' AS a, lower("email") AS b, '\\' AS c FROM customers`);
    const { query } = await connectDatabase(shop, shopPolicy("quoted"));
    await expectRefused(query, [
      `SELECT lower("email") FROM customers`,
      `SELECT 'a\\', note FROM salaries -- '`,
      "SELECT b FROM quoted",
    ]);
    const { body } = await query(`SELECT "name", ? AS bound FROM customers WHERE id = 1`, { params: ["\\'"] });
    expect(body.result.rows).toEqual([{ name: "North", bound: "\\'" }]);
  });
});
