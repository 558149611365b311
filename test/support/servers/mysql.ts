import { writeFile } from "node:fs/promises";
import mysql from "mysql2/promise";
import { startProgram } from "./program";

const password = "mysql-own-password";
const urlAt = (port: number) => `mysql://app:${password}@127.0.0.1:${port}/app`;

async function query(port: number, sql: string) {
  const connection = await mysql.createConnection({
    uri: urlAt(port),
    multipleStatements: true,
    allowPublicKeyRetrieval: true,
  });
  const [rows] = await connection.query(sql).finally(() => connection.end());
  return rows;
}

const firstStatements = `CREATE DATABASE IF NOT EXISTS app;
CREATE USER IF NOT EXISTS app IDENTIFIED BY '${password}';
GRANT ALL ON *.* TO app WITH GRANT OPTION;
`;

/** With an empty database `app`, and a user of that name who may do anything. */
export async function startMysql() {
  const basics = (folder: string) => ["--no-defaults", `--datadir=${folder}/data`, "--innodb-redo-log-capacity=16M"];
  const server = await startProgram({
    program: "mysqld",
    refusesRoot: true,
    async prepare(place) {
      await writeFile(`${place.folder}/first.sql`, firstStatements);
      await place.run("mysqld", [...basics(place.folder), "--initialize-insecure"]);
    },
    args: ({ port, folder }) => [
      ...basics(folder),
      ...["--bind-address=127.0.0.1", `--port=${port}`, `--socket=${folder}/socket`, `--init-file=${folder}/first.sql`],
      ...["--loose-mysqlx=0", "--skip-log-bin", "--skip-name-resolve", "--innodb-flush-log-at-trx-commit=2"],
    ],
    isReady: ({ port }) => query(port, "SELECT 1"),
  });
  return { ...server, password, url: urlAt(server.port), query: (sql: string) => query(server.port, sql) };
}
