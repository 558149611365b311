import { PGlite } from "@electric-sql/pglite";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";

/**
 * PostgreSQL inside this process, on a loopback port. It has one session, which its connections take turns on, and it
 * checks no password and cancels nothing.
 */
export async function startPglite(setup = "") {
  const db = await PGlite.create();
  await db.exec(setup);
  const server = new PGLiteSocketServer({ db, host: "127.0.0.1", port: 0, maxConnections: 100 });
  await server.start();
  const host = server.getServerConn();
  return {
    db,
    host,
    url: `postgresql://postgres@${host}/postgres`,
    async stop() {
      await server.stop();
      await db.close();
    },
  };
}
