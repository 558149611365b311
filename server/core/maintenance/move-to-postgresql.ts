import type { Config } from "@/server/platform/config";
import { inspectDatabase, requireKeyId } from "@/server/platform/database/locate";
import { requireSecret } from "@/server/platform/root-secret";
import { holdingFolder } from "./exclusively";
import { loadSnapshot, type LoadOptions } from "./load-snapshot";
import { withSnapshot } from "./snapshot";

/** Only reads the data folder, and holds it throughout, so that no server writes what the copy would miss. */
export async function moveToPostgresql(config: Config, databaseUrl: string, options: LoadOptions) {
  const source = { dataDir: config.dataDir };
  const secret = requireSecret(config, requireKeyId(source, await inspectDatabase(source)));
  const loaded = await holdingFolder(source, () =>
    withSnapshot(source, (snapshot) => loadSnapshot({ ...source, databaseUrl }, snapshot, options)),
  );
  return { ...loaded, secretFile: secret.file };
}
