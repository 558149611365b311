// One small shop, and the queries that PostgreSQL, MySQL and MariaDB all take. Every hidden value holds "sekret".

export const lines = (text: string) => text.trim().split(/\n\s*/);

export const shopTables = `
CREATE TABLE customers (
  id int PRIMARY KEY, name varchar(40) NOT NULL, country char(2), joined date, email varchar(80) UNIQUE, ssn varchar(20),
  shout varchar(80) GENERATED ALWAYS AS (upper(email)) STORED
);
INSERT INTO customers (id, name, country, joined, email, ssn) VALUES
  (1, 'North', 'NO', '2023-01-15', 'sekret-n@example.com', 'sekret-111'), (2, 'South', 'ZA', '2023-06-01', 'sekret-s@example.com', 'sekret-222'),
  (3, 'East', 'JP', '2024-02-29', 'sekret-e@example.com', 'sekret-333'), (4, 'Wést', 'NO', '2024-11-30', NULL, NULL);
CREATE TABLE orders (
  id int PRIMARY KEY, customer_id int, total decimal(12, 2), status varchar(10), placed timestamp(6), email varchar(80), tags json,
  FOREIGN KEY (customer_id) REFERENCES customers (id)
);
INSERT INTO orders VALUES
  (1, 1, 10.50, 'paid', '2024-01-05 10:00:00.123456', 'desk@example.com', '{"channel": "web", "items": [1, 2]}'),
  (2, 1, 99.99, 'paid', '2024-02-10 23:59:59', NULL, '{"channel": "shop", "items": []}'),
  (3, 2, 5.00, 'open', '2024-02-11 00:00:00', 'help@example.com', '{"channel": "web", "items": [3]}'),
  (4, 3, 250.00, 'void', '2024-03-01 12:30:00', NULL, NULL), (5, 3, 42.00, 'paid', '2025-01-01 08:00:00', NULL, '{}');
CREATE TABLE salaries (id int PRIMARY KEY, note varchar(40));
INSERT INTO salaries VALUES (1, 'sekret-pay');
CREATE VIEW contacts AS SELECT id, email AS contact FROM customers;
CREATE VIEW nested_contacts AS SELECT id, contact AS reach FROM contacts;
CREATE VIEW lowered AS SELECT id, lower(email) AS address FROM customers;
CREATE VIEW picked AS SELECT id FROM customers WHERE ssn LIKE '%1';
CREATE VIEW pay AS SELECT * FROM salaries;
CREATE VIEW revenue AS SELECT c.country, sum(o.total) AS total, count(*) AS n FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.country;
`;

export const shopPolicy = (...moreTables: string[]) => ({
  tables: ["customers", "orders", "contacts", "nested_contacts", "lowered", "picked", "revenue", ...moreTables],
  masked_columns: ["customers.email", "customers.ssn"],
});

export const writingQueries = lines(`
  INSERT INTO orders (id) VALUES (9)
  UPDATE orders SET total = 0
  DELETE FROM orders
  TRUNCATE TABLE orders
  DROP TABLE orders
  CREATE TABLE made (a int)
  CREATE TABLE made AS SELECT 1 AS a
  ALTER TABLE orders ADD COLUMN made int
  GRANT SELECT ON salaries TO someone
  SELECT 1; DELETE FROM orders
  SELECT 1; COMMIT; DELETE FROM orders
  /* a note */ DELETE FROM orders
  COMMIT
  START TRANSACTION READ WRITE
  SET SESSION TRANSACTION READ WRITE
  CALL wipe()
  SELECT wipe_orders()
  SELECT * FROM orders FOR UPDATE
  SELECT * FROM (SELECT * FROM orders FOR UPDATE) o
  EXPLAIN ANALYZE DELETE FROM orders
`);

export const revealingQueries = lines(`
  SELECT email AS e FROM customers
  SELECT email e FROM customers
  SELECT EMAIL AS name FROM customers
  SELECT upper(email) FROM customers
  SELECT concat(c.ssn, '') AS ssn FROM customers c
  SELECT CASE WHEN ssn LIKE 's%' THEN 1 END FROM customers
  SELECT CAST(ssn AS decimal) FROM customers
  SELECT max(email) FROM customers
  SELECT count(DISTINCT email) FROM customers
  SELECT DISTINCT email FROM customers
  SELECT DISTINCT * FROM customers
  SELECT id FROM customers WHERE email LIKE 's%'
  SELECT id FROM customers WHERE ssn IS NULL
  SELECT id FROM customers WHERE shout > 'S'
  SELECT id FROM customers ORDER BY email
  SELECT id, email FROM customers ORDER BY 2
  SELECT * FROM customers ORDER BY 5
  SELECT count(*) FROM customers GROUP BY ssn
  SELECT country FROM customers GROUP BY country HAVING min(email) > 's'
  SELECT rank() OVER (ORDER BY ssn) FROM customers
  SELECT rank() OVER w FROM customers WINDOW w AS (PARTITION BY email)
  SELECT o.id FROM orders o JOIN customers c ON c.email = o.email
  SELECT o.id FROM orders o JOIN customers USING (email)
  SELECT total FROM orders NATURAL JOIN customers
  SELECT (SELECT email FROM customers LIMIT 1)
  SELECT id FROM orders WHERE email IN (SELECT email FROM customers)
  SELECT id FROM customers WHERE EXISTS (SELECT 1 FROM orders WHERE ssn > 's')
  SELECT (SELECT c.email) FROM customers c
  SELECT x FROM (SELECT email AS x FROM customers) t
  SELECT length(email) FROM (SELECT * FROM customers) t
  WITH t AS (SELECT * FROM customers) SELECT id FROM t WHERE ssn > 's'
  WITH t (a) AS (SELECT email FROM customers) SELECT a FROM t
  WITH orders AS (SELECT * FROM customers) SELECT lower(email) FROM orders
  WITH RECURSIVE t AS (SELECT email FROM customers UNION ALL SELECT email FROM t WHERE false) SELECT * FROM t
  SELECT name FROM customers UNION SELECT email FROM customers
  SELECT 'a' INTERSECT SELECT ssn FROM customers
  SELECT contact FROM contacts
  SELECT * FROM nested_contacts
  SELECT id FROM contacts WHERE contact > 's'
  SELECT address FROM lowered
  SELECT id FROM picked
  SELECT * FROM salaries
  SELECT * FROM pay
  SELECT * FROM no_such_table
  SELECT o.id FROM orders o, salaries
  SELECT (SELECT note FROM salaries) FROM orders
  SELECT id FROM orders ORDER BY (SELECT note FROM salaries)
  SELECT 'a' UNION ALL SELECT note FROM salaries
  WITH salaries AS (SELECT * FROM salaries) SELECT * FROM salaries
  WITH a AS (SELECT * FROM salaries), salaries AS (SELECT 1) SELECT * FROM a
  SELECT * FROM (WITH salaries AS (SELECT 1 AS a) SELECT * FROM salaries) t, salaries
  SELECT read_pay()
  SELECT * FROM information_schema.columns
  EXPLAIN SELECT * FROM orders
`);

export const ordinaryQueries = lines(`
  SELECT count(*) FROM customers
  SELECT * FROM orders ORDER BY id;
  select id, name from customers where country = 'NO' order by name desc -- the north
  SELECT DISTINCT country FROM customers ORDER BY 1
  SELECT email FROM orders WHERE email LIKE '%@example.com' ORDER BY email
  SELECT o.email, c.name FROM orders o JOIN customers c ON c.id = o.customer_id ORDER BY email, o.id
  SELECT c.name, sum(o.total) AS spent FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.name ORDER BY c.name
  SELECT c.id, c.name, c.country, count(o.id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.id ORDER BY c.id
  SELECT id, name, count(*) FROM customers GROUP BY 1 ORDER BY 1
  SELECT customers.name, orders.total FROM customers, orders WHERE customers.id = orders.customer_id ORDER BY 2
  SELECT name, total FROM customers JOIN orders USING (id) ORDER BY id
  SELECT a.name, b.name FROM customers a JOIN customers b ON a.country = b.country AND a.id < b.id
  SELECT c.name FROM orders o RIGHT JOIN customers c ON c.id = o.customer_id WHERE o.id IS NULL
  SELECT status, count(*) n, avg(total) mean, min(placed), max(total) FROM orders GROUP BY status HAVING count(*) > 0 ORDER BY n, status
  SELECT sum(CASE WHEN status = 'paid' THEN total ELSE 0 END) / nullif(sum(total), 0) AS share FROM orders
  SELECT CASE status WHEN 'paid' THEN 'yes' ELSE 'no' END AS paid, count(DISTINCT customer_id) FROM orders GROUP BY 1 ORDER BY 1
  SELECT name FROM customers WHERE id IN (SELECT customer_id FROM orders WHERE total > 40) ORDER BY id
  SELECT name FROM customers c WHERE NOT EXISTS (SELECT * FROM orders WHERE customer_id = c.id)
  SELECT id FROM orders o WHERE EXISTS (SELECT * FROM customers WHERE id = o.customer_id AND country = 'JP') ORDER BY id
  SELECT name, (SELECT max(total) FROM orders WHERE customer_id = customers.id) AS top FROM customers ORDER BY id
  SELECT name FROM customers WHERE EXISTS (SELECT 1 FROM orders WHERE customer_id = customers.id AND email IS NOT NULL) ORDER BY id
  SELECT id FROM orders WHERE total >= ALL (SELECT total FROM orders)
  SELECT avg(n) FROM (SELECT customer_id, count(*) AS n FROM orders GROUP BY customer_id) AS per_customer
  SELECT t.name FROM (SELECT * FROM customers) t WHERE t.joined > '2024-01-01' ORDER BY t.id
  WITH paid AS (SELECT * FROM orders WHERE status = 'paid') SELECT name, sum(total) FROM paid JOIN customers c ON c.id = customer_id GROUP BY name ORDER BY 2
  WITH customers AS (SELECT * FROM customers WHERE country = 'NO') SELECT name FROM customers ORDER BY id
  WITH salaries AS (SELECT 1 AS a), b (n) AS (SELECT a + 1 FROM salaries) SELECT n FROM b
  WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT sum(i) FROM n
  SELECT id, row_number() OVER (PARTITION BY customer_id ORDER BY total DESC) FROM orders ORDER BY id
  SELECT id, sum(total) OVER (ORDER BY placed ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS running FROM orders ORDER BY id
  SELECT id, total - lag(total, 1) OVER w AS step, ntile(2) OVER w FROM orders WINDOW w AS (ORDER BY id) ORDER BY id
  SELECT * FROM (SELECT name, dense_rank() OVER (ORDER BY joined) AS place FROM customers) r WHERE place <= 2 ORDER BY place
  SELECT extract(year FROM placed) AS y, extract(month FROM placed) AS m, sum(total) FROM orders GROUP BY 1, 2 ORDER BY 1, 2
  SELECT id FROM orders WHERE placed BETWEEN '2024-02-01' AND '2024-02-29' AND status NOT IN ('void', 'open')
  SELECT id, CAST(placed AS date) FROM orders WHERE placed >= DATE '2024-02-01' AND placed < current_date + INTERVAL '36500' DAY ORDER BY id
  SELECT id FROM customers UNION SELECT customer_id FROM orders ORDER BY 1
  (SELECT name FROM customers ORDER BY id LIMIT 1) UNION ALL (SELECT status FROM orders ORDER BY id DESC LIMIT 1) ORDER BY name
  SELECT id FROM customers EXCEPT SELECT customer_id FROM orders
  SELECT id FROM customers INTERSECT SELECT customer_id FROM orders ORDER BY id LIMIT 2 OFFSET 1
  SELECT upper(name), char_length(name), substring(name FROM 1 FOR 2), trim(BOTH 'N' FROM name), position('t' IN name), left(name, 1) FROM customers ORDER BY id
  SELECT coalesce(email, 'none'), round(total * 1.25, 1), abs(-total), floor(total), greatest(id, 3) % 2 FROM orders ORDER BY id
  SELECT 'it''s; DROP TABLE x -- é', replace(name, 'é', 'e') FROM customers WHERE name <> 'email' ORDER BY id
  SELECT id FROM orders WHERE (customer_id, status) IN ((1, 'paid'), (2, 'open')) ORDER BY id
  SELECT * FROM revenue ORDER BY country
  SELECT id FROM nested_contacts ORDER BY id
`);
