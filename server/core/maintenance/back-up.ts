import type { Config } from "@/server/platform/config";
import { requireSecret } from "@/server/platform/root-secret";
import { encodeBackup } from "./backup-file";
import { withSnapshot } from "./snapshot";

/** Hands `save` the database as it is now, beside any running server. */
export function backUp(config: Config, withSecret: boolean, save: (bytes: AsyncIterable<Buffer>) => Promise<void>) {
  return withSnapshot(config, async (snapshot) => {
    const secret = requireSecret(config, snapshot.secretKeyId);
    let rows = 0;
    async function* counted() {
      for await (const batch of snapshot.batches) {
        rows += batch.rows.length;
        yield batch;
      }
    }
    await save(encodeBackup({ ...snapshot, batches: counted() }, secret.value, withSecret));
    return { rows, secretKeyId: snapshot.secretKeyId, secretFile: secret.file };
  });
}
