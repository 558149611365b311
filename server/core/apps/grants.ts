import { messageOf } from "@/server/platform/errors";
import { dayMs } from "@/server/platform/limits";
import { logger } from "@/server/platform/logger";
import type { Core } from "../core";
import { AccessTokens } from "./access-tokens";
import { appLimits } from "./app-limits";
import { AppThrottles } from "./app-throttles";
import { ClientDocuments } from "./client-documents";

const pruneIntervalMs = 10 * 60 * 1000;
// For this long after its end, a code is still known for what it was: expired, or spent.
const codeAfterlifeMs = 60 * 60 * 1000;

/** What the OAuth server holds in memory. It also clears away the codes and clients that came to nothing. */
export class Grants {
  throttles!: AppThrottles;
  accessTokens!: AccessTokens;
  readonly documents: ClientDocuments;
  private timer?: NodeJS.Timeout;
  private pruning?: Promise<void>;

  constructor(clientOrigins: readonly string[]) {
    this.documents = new ClientDocuments(clientOrigins);
  }

  start(core: Core): void {
    this.throttles = new AppThrottles(core.database);
    this.accessTokens = new AccessTokens(core);
    this.pruning = prune(core);
    this.timer = setInterval(() => void (this.pruning = prune(core)), pruneIntervalMs).unref();
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    await this.pruning;
  }
}

async function prune({ database: { client } }: Core): Promise<void> {
  const before = (ms: number) => ({ lt: new Date(Date.now() - ms) });
  try {
    await client.appCode.deleteMany({ where: { expiresAt: before(codeAfterlifeMs) } });
    await client.appClient.deleteMany({
      where: { isUsed: false, createdAt: before(appLimits.unusedClientDays * dayMs) },
    });
  } catch (error) {
    logger.warn({ cause: messageOf(error) }, "Old OAuth codes and clients could not be pruned");
  }
}
