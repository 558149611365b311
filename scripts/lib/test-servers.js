import { existsSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { findOnPath } from "./find-on-path.js";
import { runCommand } from "./run-command.js";
import { ScriptError } from "./script-error.js";

/** The programs that connectors are tested against, each group in an environment of its own. */
const fromCondaForge = [
  { programs: ["postgres", "initdb"], packages: ["postgresql=18"] },
  { programs: ["mysqld"], packages: ["mysql-server=9"] },
  { programs: ["mongod"], packages: ["mongodb=8"] },
  { programs: ["redis-server"], packages: ["redis-server=8"] },
  { programs: ["prometheus"], packages: ["prometheus=2"] },
  { programs: ["vault"], packages: ["vault=2"] },
  { programs: ["kube-apiserver", "etcd"], packages: ["kubernetes-server=1.34", "etcd=3"] },
  { programs: ["minio"], packages: ["minio-server"] },
  { programs: ["moto_server"], packages: ["moto=5"] },
  { programs: ["python"], packages: ["python-confluent-kafka=2"] },
];

/** Those that conda-forge lacks. */
const fromDebian = [
  { packages: ["nginx-light"], programs: ["nginx"] },
  { programs: ["clickhouse-server"], packages: ["clickhouse-server"] },
  { programs: ["mariadbd"], packages: ["mariadb-server-core"] },
];

// Not in the home folder: under root, PostgreSQL runs as another user, who must be able to read it.
const serversFolder = process.env.TOOLGATE_TEST_SERVERS ?? join(tmpdir(), `toolgate-servers-${userInfo().uid}`);

/** @param {{ packages: string[] }} group */
const environmentOf = ({ packages }) => join(serversFolder, packages.join("+").replaceAll("=", "-"));

/** @param {string} program */
export function pathOfServer(program) {
  const group = fromCondaForge.find(({ programs }) => programs.includes(program));
  return group ? join(environmentOf(group), "bin", program) : findOnPath([program], ["/usr/sbin"]);
}

async function installFromCondaForge() {
  for (const group of fromCondaForge) {
    const folder = environmentOf(group);
    const mark = join(folder, ".installed");
    if (existsSync(mark)) continue;
    if (!findOnPath(["micromamba"]))
      throw new ScriptError("The servers are installed with micromamba. Put it on PATH, and run this again.");
    const options = ["--quiet", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix", folder];
    await runCommand(`Installing ${group.packages.join(" and ")}`, [
      "micromamba",
      "create",
      ...options,
      ...group.packages,
    ]);
    writeFileSync(mark, "");
  }
}

async function installFromDebian() {
  const missing = fromDebian.filter(({ programs }) => !programs.every(pathOfServer)).flatMap((one) => one.packages);
  if (missing.length === 0) return;
  if (process.getuid?.() !== 0 || !findOnPath(["apt-get"]))
    throw new ScriptError(`Install ${missing.join(" and ")} (on Debian: sudo apt-get install), and run this again.`);
  const options = { env: { DEBIAN_FRONTEND: "noninteractive" } };
  await runCommand("apt-get update", ["apt-get", "update", "-qq"], options);
  await runCommand(
    "apt-get install",
    ["apt-get", "install", "-y", "-qq", "--no-install-recommends", ...missing],
    options,
  );
}

/** Vitest calls it before the suite `servers`. */
export async function setup() {
  await installFromCondaForge();
  await installFromDebian();
}
