import { writeFile } from "node:fs/promises";
import { pathOfServer } from "@/scripts/lib/test-servers.js";
import { startProgram } from "./program";

const password = "mariadb-own-password";

const firstStatements = `CREATE DATABASE IF NOT EXISTS app CHARACTER SET utf8mb4;
CREATE USER IF NOT EXISTS app@'127.0.0.1' IDENTIFIED BY '${password}';
GRANT ALL ON *.* TO app@'127.0.0.1' WITH GRANT OPTION;
`;

/** With an empty database `app`, and a user of that name who may do anything. */
export async function startMariadb() {
  const basics = (folder: string) => ["--no-defaults", `--datadir=${folder}/data`, "--innodb-log-file-size=8M"];
  const server = await startProgram({
    program: "mariadbd",
    refusesRoot: true,
    async prepare(place) {
      await writeFile(`${place.folder}/first.sql`, firstStatements);
      // What mariadb-install-db does. That script needs programs that the server's own package lacks.
      const start = "CREATE DATABASE mysql;\nUSE mysql;\nSET @auth_root_socket = NULL;";
      const scripts = ["system_tables", "performance_tables", "system_tables_data"].map(
        (name) => `/usr/share/m*/m*_${name}.sql`,
      );
      const bootstrap = [pathOfServer("mariadbd"), ...basics(place.folder), "--bootstrap"].join(" ");
      await place.run("sh", ["-c", `mkdir data && (echo '${start}'; cat ${scripts.join(" ")}) | ${bootstrap}`]);
    },
    args: ({ port, folder }) => [
      ...basics(folder),
      ...["--bind-address=127.0.0.1", `--port=${port}`, `--socket=${folder}/socket`, `--init-file=${folder}/first.sql`],
      ...["--skip-name-resolve", "--innodb-flush-log-at-trx-commit=2"],
    ],
  });
  return { ...server, url: `mysql://app:${password}@127.0.0.1:${server.port}/app` };
}
