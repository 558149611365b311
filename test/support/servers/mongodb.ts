import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MongoClient } from "mongodb";
import type { Certificate } from "./certificate";
import { startProgram } from "./program";

/** A replica set of one, which takes TLS and plain connections. `root` is its only user's client. */
export async function startMongodb({ cert, key, certFile }: Certificate) {
  const server = await startProgram({
    program: "mongod",
    async prepare({ folder }) {
      await writeFile(join(folder, "members.key"), "thereplicasetsownkey", { mode: 0o600 });
      await writeFile(join(folder, "server.pem"), key + cert);
    },
    args: ({ port, folder }) => [
      ...[
        "--bind_ip=127.0.0.1",
        `--port=${port}`,
        "--nounixsocket",
        `--dbpath=${folder}`,
        "--wiredTigerCacheSizeGB=0.25",
      ],
      ...["--replSet=one", `--keyFile=${folder}/members.key`, "--setParameter=diagnosticDataCollectionEnabled=false"],
      ...[
        "--tlsMode=allowTLS",
        "--tlsCertificateKeyFile=server.pem",
        `--tlsCAFile=${certFile}`,
        "--tlsAllowConnectionsWithoutCertificates",
      ],
    ],
  });
  const place = `127.0.0.1:${server.port}`;
  const first = new MongoClient(`mongodb://${place}/admin?directConnection=true`);
  await first.db().command({ replSetInitiate: { _id: "one", members: [{ _id: 0, host: place }] } });
  while (!(await first.db().command({ hello: 1 })).isWritablePrimary) await sleep(100);
  await first.db().command({ createUser: "root", pwd: "mongodb-own-password", roles: ["root"] });
  await first.close();
  const urlOf = (database: string) => `mongodb://root:mongodb-own-password@${place}/${database}?authSource=admin`;
  const root = new MongoClient(urlOf("admin"));
  return { ...server, place, urlOf, root, stop: () => root.close().then(server.stop) };
}
