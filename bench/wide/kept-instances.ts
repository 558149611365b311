import { randomInt } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { ScriptError } from "@/scripts/lib/script-error";
import { Site } from "../analytics/site";
import { times } from "../configuration/large-file";
import { createDataFolder } from "../targets/toolgate";
import { populate, sizes, type Population } from "./populate";

interface Kept {
  /** Of the API that its tools call. Their address is sealed in the database. */
  port: number;
  notes: Site["notes"];
  population: Population;
}

/** Of about 100 bytes each. */
const rowsOf = (bytes: number) =>
  times(bytes / 100, (id) => ({ id, title: `Item number ${id}`, state: "open", owner: `person${id}@example.com` }));

/** Answers any request with its query, and a message such as "5000 bytes" with about that many. */
async function serveApi(port: number): Promise<void> {
  // It never closes an idle socket, which a busy gateway may be just about to use.
  const server = createServer({ keepAliveTimeout: 0 }, ({ url = "" }, response) => {
    const query = Object.fromEntries(new URLSearchParams(url.split("?")[1]));
    const bytes = Number(/^(\d+) bytes$/.exec(query.message ?? "")?.[1] ?? 0);
    response.setHeader("content-type", "application/json").end(JSON.stringify({ ...query, rows: rowsOf(bytes) }));
  });
  await once(server.listen(port, "127.0.0.1").unref(), "listening").catch(() => {
    throw new ScriptError(`Port ${port} is taken, which this folder's tools call. Is another run using the folder?`);
  });
}

/** The instance that `folder` keeps, which is built first if it isn't there. */
export async function keepInstance(folder: string, name: keyof typeof sizes) {
  const original = new Site(join(folder, name), sizes[name].records);
  const file = join(original.folder, "kept.json");
  let kept = existsSync(file) ? (JSON.parse(readFileSync(file, "utf8")) as Kept) : undefined;
  // Below the ports that systems hand out.
  const port = kept?.port ?? randomInt(20_000, 30_000);
  await serveApi(port);
  if (!kept) {
    console.error(`Building the ${name} instance…`);
    const population = await populate(original, sizes[name], `http://127.0.0.1:${port}`);
    kept = { port, notes: original.notes, population };
    writeFileSync(file, JSON.stringify(kept));
  }
  return { name, original, ...kept };
}

export type KeptInstance = Awaited<ReturnType<typeof keepInstance>>;

/** Only copies are started, so each run meets the same data, and a newer release migrates its copy. */
export function copyOf({ original, notes }: KeptInstance): Site {
  const site = Object.assign(new Site(createDataFolder(), original.size), { notes });
  cpSync(original.folder, site.folder, { recursive: true });
  return site;
}
