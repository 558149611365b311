import { writeFile } from "node:fs/promises";
import pg from "pg";
import { startProgram } from "./program";

/** Asks for a password, as a company's server would. `query` runs as the superuser, on a connection of its own. */
export async function startPostgres(password = "postgres-own-password", settings = ["fsync=off"]) {
  const urlAt = (port: number) => `postgresql://postgres:${encodeURIComponent(password)}@127.0.0.1:${port}/postgres`;
  async function query(port: number, sql: string) {
    const client = new pg.Client(urlAt(port));
    await client.connect();
    return client.query(sql).finally(() => client.end());
  }
  const server = await startProgram({
    program: "postgres",
    refusesRoot: true,
    stopSignal: "SIGQUIT",
    async prepare(place) {
      await writeFile(`${place.folder}/password`, password);
      const login = ["--username=postgres", "--auth=scram-sha-256", "--pwfile=password"];
      await place.run("initdb", ["--pgdata=data", "--encoding=UTF8", "--locale=C", "--no-sync", ...login]);
    },
    args: ({ port }) => [
      "-D",
      "data",
      "-h",
      "127.0.0.1",
      "-p",
      String(port),
      "-k",
      "",
      ...settings.map((one) => `--${one}`),
    ],
    isReady: ({ port }) => query(port, "SELECT 1"),
  });
  return { ...server, password, url: urlAt(server.port), query: (sql: string) => query(server.port, sql) };
}
