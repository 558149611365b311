import { z } from "zod";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { providers } from "@/server/providers/builtin/providers";
import { gatewayService, unknownService } from "./logged-services";
import { wordsOf } from "./tool-names";

const reservedNames = new Set([
  ...[gatewayService, unknownService],
  ...["gmail", "google_calendar", "google_drive", "slack", "github", "linear", "notion", "stripe", "openai"],
  ...["wikimedia_commons", "hacker_news", "ai"],
  ...providers.keys(),
]);

const maxServiceNameLength = 40;

export const newServiceNameField = z
  .string()
  .trim()
  .max(maxServiceNameLength)
  .regex(/^[a-z][a-z0-9_]*$/, "must be lower-case letters, digits and _, and start with a letter");

/** `name` itself if it is free, and otherwise the nearest that is. */
async function freeNameLike(rows: ScopedTransaction, name: string): Promise<string> {
  const services = await rows.service.findMany({ where: { isReady: true }, select: { name: true } });
  const existing = services.map((service) => service.name);
  const isFree = (candidate: string) => !reservedNames.has(candidate) && !existing.includes(candidate);
  if (isFree(name)) return name;
  const suffixed = (suffix: string) => name.slice(0, maxServiceNameLength - suffix.length) + suffix;
  let suggestion = suffixed("_api");
  for (let number = 2; !isFree(suggestion); number++) suggestion = suffixed(`_${number}`);
  return suggestion;
}

export async function requireFreeName(rows: ScopedTransaction, name: string): Promise<void> {
  const suggestion = await freeNameLike(rows, name);
  if (suggestion === name) return;
  const reason = reservedNames.has(name) ? "is reserved for a built-in service" : "is taken by another service";
  throw new ToolgateError("CONFLICT", `The name \`${name}\` ${reason}. \`${suggestion}\` is free.`, {
    suggested_name: suggestion,
  });
}

const saysNothing = /^(the|an?|apis?|rest|web|open(api)?|swagger|mcp|server|official|spec|v?\d+|s|www|localhost)$/;

/** A free name from what a service calls itself, or else from its host. Short, since it starts every tool's name. */
export function suggestName(rows: ScopedTransaction, title = "", address: string): Promise<string> {
  const host = URL.parse(address)?.hostname.replace(/\.[^.]*$/, "") ?? "";
  const [words = ["service"]] = [title, host]
    .map((text) => wordsOf(text.slice(0, 200).toLowerCase()))
    .map((all) => all.filter((word) => /^[a-z][a-z0-9]*$/.test(word) && !saysNothing.test(word)))
    .filter((usable) => usable.length > 0);
  return freeNameLike(rows, words.slice(0, 2).join("_").slice(0, maxServiceNameLength));
}
