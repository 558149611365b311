import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";

/** The service under which the gateway's own tools are logged. */
export const gatewayService = "toolgate";
/** Stands, in the log, for the service of a tool that does not exist. */
export const unknownService = "unknown";

const reservedNames = new Set([
  ...[gatewayService, unknownService],
  ...["gmail", "google_calendar", "google_drive", "slack", "github", "linear", "notion", "stripe", "openai"],
  ...["wikimedia_commons", "hacker_news", "ai"],
]);

export const maxServiceNameLength = 40;

export async function requireFreeName(rows: ScopedTransaction, name: string): Promise<void> {
  const services = await rows.service.findMany({ where: { isReady: true }, select: { name: true } });
  const existing = services.map((service) => service.name);
  const isFree = (candidate: string) => !reservedNames.has(candidate) && !existing.includes(candidate);
  if (isFree(name)) return;
  const suffixed = (suffix: string) => name.slice(0, maxServiceNameLength - suffix.length) + suffix;
  let suggestion = suffixed("_api");
  for (let number = 2; !isFree(suggestion); number++) suggestion = suffixed(`_${number}`);
  const reason = reservedNames.has(name) ? "is reserved for a built-in service" : "is taken by another service";
  throw new ToolgateError("CONFLICT", `The name \`${name}\` ${reason}. \`${suggestion}\` is free.`, {
    suggested_name: suggestion,
  });
}
