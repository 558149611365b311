import { LRUCache } from "lru-cache";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { ExactNumber, memberOf, stringifyJson, type JsonObject } from "@/server/platform/json";
import type { ReferenceSettings } from "@/server/platform/reference-settings";
import type { Reference } from "./reference";
import { Vault } from "./vault";

/** A secret that an upstream rejects is read again sooner, but not for each call of a loop. */
export const rereadAfterMs = 1000;

export const unresolved = ({ text }: Reference, cause: string) =>
  new ToolgateError(
    "UPSTREAM_ERROR",
    `The reference ${text} can't be resolved, so nothing was sent: ${cause.replace(/\.$/, "")}.`,
    { reason: "reference_unresolved", sent: false },
    { fault: "gateway" },
  );

/** This process's environment and its Vault. Whether a reference may be read is for its caller to check. */
export class SecretStores {
  private vault: Vault | undefined;
  private readonly recent = new LRUCache<string, { at: number; fields: Promise<JsonObject> }>({ max: 1000 });

  constructor(private readonly settings: ReferenceSettings) {}

  get cacheMs(): number {
    return this.settings.cacheSeconds * 1000;
  }

  /** `at` is when the store was asked, on the clock of `performance.now()`, and at most `maxAgeMs` ago. */
  async read(reference: Reference, maxAgeMs: number): Promise<{ secret: string; at: number }> {
    if (reference.store === "env") {
      const secret = process.env[reference.name];
      if (typeof secret !== "string" || !secret) throw unresolved(reference, "the variable is not set, or empty");
      return { secret, at: performance.now() };
    }
    const { at, fields } = this.fetch(reference.path, maxAgeMs);
    const found = await fields.catch((error: unknown) => {
      throw unresolved(reference, messageOf(error));
    });
    const value = memberOf(found, reference.field);
    if (typeof value === "number" || value instanceof ExactNumber) return { secret: stringifyJson(value), at };
    if (typeof value === "string" && value) return { secret: value, at };
    throw unresolved(reference, value === undefined ? "the secret has no such field" : "the field is empty or no text");
  }

  /** The fields of one secret are read together, so a user name and its password always match. */
  private fetch(path: string, maxAgeMs: number) {
    const known = this.recent.get(path);
    if (known && performance.now() - known.at <= maxAgeMs) return known;
    const { vault } = this.settings;
    const fields = vault
      ? (this.vault ??= new Vault(vault)).read(path)
      : Promise.reject(new Error("VAULT_ADDR is not set"));
    const entry = { at: performance.now(), fields };
    this.recent.set(path, entry);
    fields.catch(() => this.recent.peek(path) === entry && this.recent.delete(path));
    return entry;
  }
}
