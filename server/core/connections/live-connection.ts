import { ToolgateError } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { deadlineIn, type Deadline } from "@/server/platform/outbound/exchange";
import { placeCredential, type HeldCredential, type RenewedCredential } from "@/server/providers/credential";
import { within } from "@/server/providers/mcp/waiting";
import type { Tokens } from "@/server/providers/oauth/oauth-client";
import type { ImportedTools, OnProgress, ToolDefinition, ToolOutput } from "@/server/providers/provider";
import type { CatalogService } from "../catalog/catalog";
import { listTools } from "../catalog/import-service";
import { isIndirect, openLink, type ServiceLink } from "../catalog/service-link";
import { originOf } from "../catalog/service-source";
import type { Core } from "../core";
import { withFix } from "./auth-errors";
import { nameOf } from "./connection-access";
import { topicOf, type SavedConnection } from "./connection-view";
import { openCredential } from "./sealed-access";
import { TokenKeeper } from "./token-keeper";

// A slow call may still echo a token from a few renewals ago.
const maxEarlierSecrets = 16;
const distrustMs = 60_000;

const isRejection = (error: unknown): error is ToolgateError =>
  error instanceof ToolgateError && error.code === "AUTH_EXPIRED";

/** One connection's own link to its service. The link and its session outlive each access token. */
export class LiveConnection {
  readonly id: string;
  private readonly link: ServiceLink;
  private known: { secrets: string[]; ofLink: string[] };
  private readonly keeper: TokenKeeper | undefined;
  /** A token that replaced a rejected one, and has yet to work. Renewing it too would only go in a circle. */
  private unproven: Tokens | undefined;
  /** Some APIs answer 401 for one route only, which must not cost a write each time. */
  private rejectedAt = 0;

  constructor(
    private readonly core: Core,
    public service: CatalogService,
    public saved: SavedConnection,
  ) {
    const { source, allowPrivateNetwork, home } = service.link;
    const credential = openCredential(core.keyring, saved, originOf(source));
    // Listening holds a stream open, which thousands of members' links must not.
    const onListChanged = () => core.refresher.onListChanged(saved.organizationId, saved.serviceId);
    const events = saved.memberId === null ? { onListChanged } : undefined;
    this.id = saved.id;
    this.link = openLink({ source, allowPrivateNetwork, credential, home }, events);
    this.known = { secrets: [...new Set([...this.link.secrets, ...service.link.secrets])], ofLink: this.link.secrets };
    // An indirect link gets its own tokens, where its client's secret is.
    if (credential && "client" in credential && !isIndirect(this.link))
      this.keeper = new TokenKeeper(core, saved, source, (renewed) => this.place(renewed));
  }

  get secrets(): string[] {
    if (this.link.secrets !== this.known.ofLink) this.learn([]);
    return this.known.secrets;
  }

  get name(): string {
    return nameOf(this.saved);
  }

  get connectedAs(): string | undefined {
    return this.saved.connectedAs ?? undefined;
  }

  get renewal(): Promise<void> | undefined {
    return this.keeper?.renewal;
  }

  call(tool: ToolDefinition, args: JsonObject, deadline: Deadline, onProgress?: OnProgress): Promise<ToolOutput> {
    const { upstream } = this.link;
    const send = () => {
      // The pipeline has admitted it, but without knowing the names that this credential takes.
      upstream.admit?.(tool, args);
      return upstream.call(tool, args, deadline, onProgress);
    };
    return this.use(send, deadline, tool);
  }

  listTools(deadline = deadlineIn(limits.defaultTimeoutSeconds)): Promise<ImportedTools> {
    const list = () => listTools(this.link.upstream, () => this.secrets);
    return this.use(() => within(deadline, this.peer, false, list()), deadline);
  }

  /** With a token that works now, for a request outside this link. */
  async currentCredential(): Promise<HeldCredential | undefined> {
    if (this.keeper?.isDue) await this.keeper.renewIfDue();
    return this.keeper?.credential ?? this.link.credential;
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.renewal, this.link.upstream.close?.()]);
  }

  private get peer(): string {
    return originOf(this.link.source);
  }

  private place(credential: RenewedCredential): void {
    const { headers, secrets } = placeCredential(credential);
    Object.assign(this.link.headers ?? {}, headers);
    this.learn(secrets);
  }

  /** A new list, since the spellings of each are cached. */
  private learn(secrets: string[]): void {
    const [ofLink, earlier] = [this.link.secrets, this.known.secrets.slice(0, maxEarlierSecrets)];
    this.known = { secrets: [...new Set([...secrets, ...earlier, ...ofLink])], ofLink };
  }

  private async use<T>(send: () => Promise<T>, deadline: Deadline, tool?: ToolDefinition): Promise<T> {
    try {
      if (!this.link.credential)
        throw new ToolgateError("AUTH_REQUIRED", "The stored credential can't be read.", {
          reason: "unreadable",
          sent: false,
        });
      const answer = await (this.keeper ? this.withToken(this.keeper, send, deadline, tool) : send());
      if (this.saved.status === "reauth_required") await this.storeStatus(null);
      return answer;
    } catch (error) {
      const isRejected = isRejection(error) && (error.details.reason ?? "rejected") === "rejected";
      if (isRejected && this.saved.status !== "reauth_required" && Date.now() > this.rejectedAt + distrustMs) {
        this.rejectedAt = Date.now();
        await this.storeStatus("reauth_required");
      }
      throw withFix(error, this.core.publicUrl, this.service, tool, this.saved);
    }
  }

  /** So that search and the pages show what calls have found. The call's own outcome doesn't depend on it. */
  private async storeStatus(status: "reauth_required" | null): Promise<void> {
    const { id, organizationId, revision } = this.saved;
    const data = { status, checkedAt: status && new Date() };
    this.saved = { ...this.saved, ...data };
    await this.core.tenants
      .change(organizationId, [topicOf(this.saved)], (rows) =>
        rows.connection.updateMany({ where: { id, revision }, data }),
      )
      .catch(() => undefined);
  }

  private async withToken<T>(keeper: TokenKeeper, send: () => Promise<T>, deadline: Deadline, tool?: ToolDefinition) {
    if (keeper.isDue) await within(deadline, this.peer, false, keeper.renewIfDue());
    for (let isRepeat = false; ; isRepeat = true) {
      const used = keeper.credential?.tokens;
      try {
        const answer = await send();
        if (used === this.unproven) this.unproven = undefined;
        return answer;
      } catch (error) {
        // A write of several steps may be half done, which its error says.
        if (!used || isRepeat || !isRejection(error) || error.details.sent === true) throw error;
        if (!keeper.canRenew || (used === this.unproven && Date.now() < used.obtainedAt + distrustMs)) throw error;
        await within(deadline, this.peer, false, keeper.replace(used));
        this.unproven = keeper.credential?.tokens;
        if (tool?.effect === "write") throw renewedForWrite();
      }
    }
  }
}

/** A write is never sent twice without its caller. */
function renewedForWrite(): ToolgateError {
  const message = "The service rejected the access token, so nothing ran. The token is renewed: send the call again.";
  return new ToolgateError("UPSTREAM_ERROR", message, { reason: "token_renewed", sent: false }, { retryable: true });
}
