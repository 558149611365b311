import { setTimeout as sleep } from "node:timers/promises";
import type { Connection } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import type { RenewedCredential } from "@/server/providers/credential";
import { oauthTimeoutSeconds } from "@/server/providers/oauth/guarded-fetch";
import type { Tokens } from "@/server/providers/oauth/oauth-client";
import { TokenRefusal } from "@/server/providers/oauth/token-reply";
import { isExpired, refreshTokens, renewalTimeOf, requestClientTokens } from "@/server/providers/oauth/token-requests";
import { originOf, type ServiceSource } from "../catalog/service-source";
import type { Core } from "../core";
import { topicOf } from "./connection-view";
import { readApp, withCurrentSecret } from "./oauth-app";
import { openCredential, sealCredential } from "./sealed-access";

const [pauseAfterFailureMs, leasePollMs] = [10_000, 50];
const [storeTries, storeRetryMs] = [600, 500];
// Only a replica that has died holds it to its end.
const leaseMs = 2 * oauthTimeoutSeconds * 1000;

const expired = (reason: string, message: string) =>
  new ToolgateError("AUTH_EXPIRED", message, { reason, sent: false });
const lapsed = () => expired("expired", "The sign-in has expired, or was revoked at the provider.");

/**
 * Keeps one connection's access token working. Calls share one renewal, and replicas take a lease in the row, since
 * many providers accept a refresh token only once. A renewal runs to its end whatever becomes of the calls.
 */
export class TokenKeeper {
  /** Always one that is stored. */
  credential: RenewedCredential | undefined;
  renewal: Promise<void> | undefined;
  private version = 0;
  /** At first it is due, since a cached row's token may have been replaced. */
  private dueAt = 0;
  private unstored: { version: number; credential: RenewedCredential } | undefined;

  constructor(
    private readonly core: Core,
    private readonly connection: Pick<Connection, "id" | "organizationId" | "serviceId" | "memberId" | "revision">,
    private readonly source: ServiceSource,
    private readonly onChange: (credential: RenewedCredential) => void,
  ) {}

  get isDue(): boolean {
    return Date.now() >= this.dueAt;
  }

  get canRenew(): boolean {
    return this.credential?.type !== "oauth" || this.credential.tokens.refreshToken !== undefined;
  }

  async renewIfDue(): Promise<void> {
    try {
      await this.renew();
    } catch (error) {
      const tokens = this.credential?.tokens;
      if (!(error instanceof TokenRefusal) || !tokens || isExpired(tokens)) throw error;
      this.dueAt = Math.min(Date.now() + pauseAfterFailureMs, tokens.expiresAt ?? Infinity);
    }
  }

  /** After the upstream has rejected these tokens. */
  async replace(rejected: Tokens): Promise<void> {
    if (this.renewal) await this.renewal;
    if (this.credential?.tokens === rejected) await this.renew(this.version);
  }

  private renew(rejectedVersion?: number): Promise<void> {
    return (this.renewal ??= this.renewInTurn(rejectedVersion).finally(() => (this.renewal = undefined)));
  }

  private get rows() {
    return this.core.tenants.rows(this.connection.organizationId);
  }

  private async renewInTurn(rejectedVersion: number | undefined): Promise<void> {
    if (this.unstored) await this.store(this.unstored);
    for (let awaitedVersion: number | undefined; ;) {
      const { credential, version } = await this.load();
      const isRenewedElsewhere = awaitedVersion !== undefined && version > awaitedVersion;
      if (isRenewedElsewhere || (version !== rejectedVersion && !this.isDue)) return;
      if (!this.canRenew) throw await this.lapse(version);
      if (await this.takeLease(version)) return this.renewUnderLease(credential, version);
      awaitedVersion = version;
      await sleep(leasePollMs);
    }
  }

  private async load() {
    const { id, revision } = this.connection;
    const row = await this.rows.connection.findUnique({ where: { id, revision } });
    const credential = row && openCredential(this.core.keyring, row, originOf(this.source));
    if (!credential || !("client" in credential)) {
      const message = "The connection was removed or replaced just now. Nothing ran. Try again.";
      throw new ToolgateError("CONFLICT", message, { sent: false }, { retryable: true });
    }
    if (row.hasLapsed) throw lapsed();
    this.adopt(credential, row.version);
    return { credential, version: row.version };
  }

  private adopt(credential: RenewedCredential, version: number): void {
    if (version === this.version) return;
    Object.assign(this, { credential, version, dueAt: renewalTimeOf(credential) });
    this.onChange(credential);
  }

  private async takeLease(version: number): Promise<boolean> {
    const isFree = [{ leasedUntil: null }, { leasedUntil: { lt: new Date() } }];
    const { count } = await this.rows.connection.updateMany({
      where: { id: this.connection.id, version, hasLapsed: false, OR: isFree },
      data: { leasedUntil: new Date(Date.now() + leaseMs) },
    });
    return count > 0;
  }

  private async renewUnderLease(held: RenewedCredential, version: number): Promise<void> {
    const { id } = this.connection;
    let credential: RenewedCredential;
    try {
      credential = await this.ask(held);
    } catch (error) {
      const refused = error instanceof TokenRefusal ? error.refused : "passing";
      if (refused === "grant" && held.type === "oauth") throw await this.lapse(version);
      await this.rows.connection.updateMany({ where: { id, version }, data: { leasedUntil: null } });
      if (!(error instanceof TokenRefusal) || refused === "passing") throw error;
      if (held.type !== "oauth") throw expired("rejected", error.message);
      throw expired("app_rejected", `${error.message} An admin must check the service's OAuth app.`);
    }
    await this.store({ version, credential }).catch((error: unknown) => {
      void this.storeLater();
      throw error;
    });
    // Someone replaced or removed it meanwhile, which this says.
    if (this.version === version) await this.load();
  }

  private async ask(held: RenewedCredential): Promise<RenewedCredential> {
    if (held.type !== "oauth") return { ...held, tokens: await requestClientTokens(held.client, held.scope) };
    const app = await readApp(this.rows, this.core.keyring, this.connection.serviceId);
    const client = withCurrentSecret(held.client, this.source, app);
    const { resolver } = await this.core.networks.homeOf(this.connection.organizationId);
    return { ...held, client, tokens: await refreshTokens(await resolver.resolveClient(client), held.tokens) };
  }

  /** Only over the version that it renews, so a slow replica erases nothing. If the database fails, it is kept for later. */
  private async store(renewed: { version: number; credential: RenewedCredential }): Promise<void> {
    const [{ id }, { version, credential }] = [this.connection, renewed];
    this.unstored = renewed;
    const sealedCredential = sealCredential(this.core.keyring, id, credential, originOf(this.source));
    const data = { sealedCredential, version: version + 1, leasedUntil: null, hasLapsed: false };
    const { count } = await this.rows.connection.updateMany({ where: { id, version }, data });
    if (this.unstored === renewed) this.unstored = undefined;
    if (count > 0) this.adopt(credential, version + 1);
  }

  /** The next call may go to another replica, which would send the spent refresh token once the lease has run out. */
  private async storeLater(): Promise<void> {
    for (let tries = 0; this.unstored && tries < storeTries; tries++) {
      await this.store(this.unstored).catch(() => sleep(storeRetryMs, undefined, { ref: false }));
    }
  }

  private async lapse(version: number): Promise<ToolgateError> {
    const { id, organizationId } = this.connection;
    const data = { hasLapsed: true, leasedUntil: null };
    await this.core.tenants.change(organizationId, [topicOf(this.connection)], (rows) =>
      rows.connection.updateMany({ where: { id, version }, data }),
    );
    return lapsed();
  }
}
