import { isDeepStrictEqual } from "node:util";
import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import { deadlineIn, type Deadline } from "@/server/platform/outbound/exchange";
import { within } from "@/server/providers/mcp/waiting";
import { TokenRefusal } from "@/server/providers/oauth/token-reply";
import { renewalTimeOf, withFirstToken } from "@/server/providers/oauth/token-requests";
import type { ImportedTools, Upstream, UpstreamEvents } from "@/server/providers/provider";
import { rereadAfterMs } from "@/server/providers/references/secret-stores";
import { listTools } from "../catalog/import-service";
import { openDirectLink, type Carrier, type ServiceAccess, type ServiceLink } from "../catalog/service-link";
import type { ServiceSource } from "../catalog/service-source";
import { partsOf, withoutQuotedName, type Resolver } from "./resolver";

// A slow call may still echo a secret from a few rotations ago.
const maxSecrets = 64;

interface Opened {
  filled: object;
  link: ServiceLink;
  openedAt: number;
  readAt: number;
  /** On the clock of `Date.now()`. */
  tokenDueAt: number;
}

/** A link that is opened with its references resolved, and opened anew when a secret or its access token changes. */
export class ResolvingLink implements Carrier {
  secrets: string[] = [];
  private opened: Opened | undefined;
  private opening: Promise<Opened> | undefined;
  private isClosed = false;

  constructor(
    private readonly access: ServiceAccess,
    private readonly resolver: Resolver,
    private readonly events?: UpstreamEvents,
  ) {}

  call: Upstream["call"] = (tool, args, deadline, onProgress) =>
    this.use(deadline, tool.effect === "read", ({ upstream }) => {
      upstream.admit?.(tool, args);
      return upstream.call(tool, args, deadline, onProgress);
    });

  listTools(): Promise<ImportedTools> {
    const deadline = deadlineIn(limits.defaultTimeoutSeconds);
    return this.use(deadline, true, ({ upstream }) => listTools(upstream, () => this.secrets));
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.opening?.catch(() => undefined);
    await this.opened?.link.upstream.close?.();
  }

  private async use<T>(deadline: Deadline, mayRepeat: boolean, ask: (link: ServiceLink) => Promise<T>): Promise<T> {
    const send = (link: ServiceLink) =>
      ask(link).catch((error: unknown) => {
        throw withoutQuotedName(error, partsOf(this.access));
      });
    const used = this.fresh ?? (await this.reopen(deadline, this.resolver.stores.cacheMs));
    try {
      return await send(used.link);
    } catch (error) {
      if (!(error instanceof ToolgateError) || error.code !== "AUTH_EXPIRED") throw error;
      // It may have been rotated since it was read.
      const hasToken = used.link.credential?.type === "client_credentials";
      if (hasToken && performance.now() - used.openedAt > rereadAfterMs) used.tokenDueAt = 0;
      const { link } = await this.reopen(deadline, rereadAfterMs).catch(() => used);
      // A write of several steps may be half done, which its error says.
      if (link === used.link || (!mayRepeat && error.details.sent === true)) throw error;
      if (mayRepeat) return send(link);
      const message = "The service rejected its secret, so nothing ran. A new one has been read: send the call again.";
      throw new ToolgateError("UPSTREAM_ERROR", message, { reason: "token_renewed", sent: false }, { retryable: true });
    }
  }

  private get fresh(): Opened | undefined {
    const { opened } = this;
    const isFresh = opened && performance.now() - opened.readAt < this.resolver.stores.cacheMs;
    return isFresh && Date.now() < opened.tokenDueAt ? opened : undefined;
  }

  /** Calls share one attempt, which runs to its end whatever becomes of them. */
  private reopen(deadline: Deadline, maxAgeMs: number): Promise<Opened> {
    this.opening ??= this.open(maxAgeMs).finally(() => (this.opening = undefined));
    return within(deadline, "The store of the service's secret", false, this.opening);
  }

  private async open(maxAgeMs: number): Promise<Opened> {
    const { filled, secrets, at: readAt } = await this.resolver.resolve(partsOf(this.access), maxAgeMs);
    const before = this.opened;
    if (before && isDeepStrictEqual(before.filled, filled) && Date.now() < before.tokenDueAt)
      return Object.assign(before, { readAt });
    this.remember(secrets);
    const { credential: given, ...place } = filled;
    const credential = await withFirstToken(given).catch(explainRefusal);
    const source = { ...this.access.source, ...place } as ServiceSource;
    const link = openDirectLink({ ...this.access, source, credential }, this.events);
    this.remember(link.secrets);
    const tokenDueAt = credential && "client" in credential ? renewalTimeOf(credential) : Infinity;
    this.opened = { filled, link, openedAt: performance.now(), readAt, tokenDueAt };
    // Each lets its calls in flight finish.
    void before?.link.upstream.close?.().catch(() => undefined);
    if (this.isClosed) setImmediate(() => void link.upstream.close?.().catch(() => undefined));
    return this.opened;
  }

  /** A new list, since the spellings of each are cached. */
  private remember(secrets: string[]): void {
    this.secrets = [...new Set([...secrets, ...this.secrets.slice(0, maxSecrets)])];
  }
}

function explainRefusal(error: unknown): never {
  if (!(error instanceof TokenRefusal) || error.refused === "passing") throw error;
  throw new ToolgateError("AUTH_EXPIRED", error.message, { reason: "rejected", sent: false });
}
