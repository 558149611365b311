import type { Database } from "@/server/platform/database/database";
import type { ModelEndpoint } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { newId } from "@/server/platform/ids";
import { letCallsFinish } from "@/server/platform/pacing";
import type { Core } from "../../core";
import { meaningLimits } from "../tuning/limits";

const rowsPerStep = 200;
const leaseMs = (meaningLimits.requestSeconds + 15) * 1000;

const ownEndpoint = `"organizationId" = ? AND "purpose" = 'embeddings'`;

/** One endpoint's rows. Its writes run off the event loop. */
export class VectorStore {
  private readonly database: Database;
  private readonly rows: ScopedClient;
  private readonly leaseName = newId();
  private holdsLease = false;

  constructor(
    core: Core,
    private readonly endpoint: ModelEndpoint,
  ) {
    this.database = core.database;
    this.rows = core.tenants.rows(endpoint.organizationId);
  }

  async read(digests: string[]): Promise<Map<string, Int8Array>> {
    const found = await this.rows.toolVector.findMany({
      where: { fingerprint: this.endpoint.fingerprint, textDigest: { in: digests } },
      select: { textDigest: true, vector: true },
    });
    return new Map(found.map(({ textDigest, vector }) => [textDigest, new Int8Array(vector)]));
  }

  async write(vectors: Map<string, Int8Array>): Promise<void> {
    const { organizationId, fingerprint } = this.endpoint;
    const rows = [...vectors].map(([digest, values]) => [organizationId, fingerprint, digest, new Uint8Array(values)]);
    await this.database.writeAside(
      `INSERT INTO "ToolVector" ("organizationId", "fingerprint", "textDigest", "vector")
        VALUES ${rows.map(() => "(?, ?, ?, ?)").join()} ON CONFLICT DO NOTHING`,
      rows.flat(),
    );
  }

  /** Whether this replica is the one to ask the endpoint, for the time of one request. */
  async claim(): Promise<boolean> {
    if (this.database.kind === "sqlite") return true;
    const changed = await this.database.writeAside(
      `UPDATE "ModelEndpoint" SET "leasedBy" = ?, "leasedUntil" = ?
        WHERE ${ownEndpoint} AND ("leasedBy" IS NULL OR "leasedBy" = ? OR "leasedUntil" < ?)`,
      [this.leaseName, new Date(Date.now() + leaseMs), this.endpoint.organizationId, this.leaseName, new Date()],
    );
    return (this.holdsLease = changed > 0);
  }

  async release(): Promise<void> {
    if (!this.holdsLease) return;
    this.holdsLease = false;
    const sql = `UPDATE "ModelEndpoint" SET "leasedBy" = NULL WHERE ${ownEndpoint} AND "leasedBy" = ?`;
    await this.database.writeAside(sql, [this.endpoint.organizationId, this.leaseName]);
  }

  async noteFailure(message: string): Promise<void> {
    const { organizationId, savedAt } = this.endpoint;
    await this.database.writeAside(
      `UPDATE "ModelEndpoint" SET "lastFailure" = ?, "lastFailureAt" = ? WHERE ${ownEndpoint} AND "savedAt" = ?`,
      [message, new Date(), organizationId, savedAt],
    );
  }

  /** Deletes the vectors of texts that no tool has any more, once they are many. */
  async sweep(wanted: ReadonlyMap<string, unknown>): Promise<void> {
    const { organizationId, fingerprint } = this.endpoint;
    if ((await this.rows.toolVector.count({ where: { fingerprint } })) <= wanted.size + meaningLimits.spareVectors)
      return;
    for (let after: string | undefined = ""; after !== undefined;) {
      await letCallsFinish(0);
      const page: { textDigest: string }[] = await this.rows.toolVector.findMany({
        where: { fingerprint, textDigest: { gt: after } },
        select: { textDigest: true },
        orderBy: { textDigest: "asc" },
        take: rowsPerStep,
      });
      after = page.at(-1)?.textDigest;
      const spare = page.flatMap(({ textDigest }) => (wanted.has(textDigest) ? [] : textDigest));
      if (spare.length === 0) continue;
      await this.database.writeAside(
        `DELETE FROM "ToolVector" WHERE "organizationId" = ? AND "fingerprint" = ?
          AND "textDigest" IN (${spare.map(() => "?").join()})`,
        [organizationId, fingerprint, ...spare],
      );
    }
  }
}

/** Deletes the vectors of every endpoint but the one that is set now. */
export async function dropOtherVectors(database: Database, organizationId: string): Promise<void> {
  const sql = `DELETE FROM "ToolVector" WHERE "organizationId" = ? AND ("fingerprint", "textDigest") IN (
    SELECT "fingerprint", "textDigest" FROM "ToolVector" WHERE "organizationId" = ?
    AND "fingerprint" NOT IN (SELECT "fingerprint" FROM "ModelEndpoint" WHERE ${ownEndpoint}) LIMIT ${rowsPerStep})`;
  while ((await database.writeAside(sql, [organizationId, organizationId, organizationId])) > 0)
    await letCallsFinish(0);
}
