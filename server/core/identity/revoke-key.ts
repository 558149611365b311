import type { Changing } from "../audit/change";
import { keyChange } from "./key-description";

/** Does nothing to a key that is revoked already. The change must have the topic `access`. */
export async function markRevoked({ rows, record }: Changing, keyId: string): Promise<void> {
  const key = await rows.apiKey.findFirst({ where: { id: keyId, revokedAt: null } });
  if (key) record(keyChange(key, await rows.apiKey.update({ where: { id: keyId }, data: { revokedAt: new Date() } })));
}
