import type { DatabaseAddress } from "../database";
import type { Access, DirectConnection } from "./direct-connection";

/** Only that database's driver is loaded. */
export async function withConnection<T>(
  { kind, location }: DatabaseAddress,
  access: Access,
  work: (connection: DirectConnection) => Promise<T>,
): Promise<T> {
  const connection =
    kind === "sqlite"
      ? (await import("./sqlite")).connectDirectly(location, access)
      : await (await import("./postgresql")).connectDirectly(location, access);
  try {
    return await work(connection);
  } finally {
    await connection.close();
  }
}
