import { readFileSync } from "node:fs";
import { messageOf, StartupError } from "./errors";

export interface VaultSettings {
  address: string;
  token?: string;
  tokenFile?: string;
  namespace?: string;
  caCertificate?: string;
}

/** What the gateway or a data-plane agent resolves secret references with. */
export interface ReferenceSettings {
  /** As they were written. */
  prefixes: string[];
  cacheSeconds: number;
  vault?: VaultSettings;
}

export type Variables = Record<string, string | undefined>;

export const listIn = (text = ""): string[] => text.match(/[^\s,]+/g) ?? [];

export function readSettingFile(name: string, path: string): string {
  try {
    return readFileSync(path, "utf8").trim();
  } catch (error) {
    throw new StartupError(`${name} can't be read: ${messageOf(error)}.`);
  }
}

export function readReferenceSettings(variables: Variables, morePrefixes: string[] = []): ReferenceSettings {
  const setting = (name: string) => variables[name]?.trim() || undefined;
  const cacheSeconds = setting("TOOLGATE_REFERENCE_CACHE_SECONDS") ?? "30";
  if (!/^\d{1,4}$/.test(cacheSeconds))
    throw new StartupError("TOOLGATE_REFERENCE_CACHE_SECONDS must be a whole number of seconds, from 0 to 9999.");
  const prefixes = [...listIn(setting("TOOLGATE_REFERENCE_PREFIXES")), ...morePrefixes];
  // Vault's variables are often set for its own command, and are none of our business until a prefix needs them.
  const vault = prefixes.some((prefix) => /^vault:/i.test(prefix)) ? readVaultSettings(setting) : undefined;
  return { prefixes, cacheSeconds: Number(cacheSeconds), vault };
}

function readVaultSettings(setting: (name: string) => string | undefined): VaultSettings {
  const [address = "", token, tokenFile, namespace, caFile] = [
    "ADDR",
    "TOKEN",
    "TOKEN_FILE",
    "NAMESPACE",
    "CACERT",
  ].map((name) => setting(`VAULT_${name}`));
  if (!/^https?:$/.test(URL.parse(address)?.protocol ?? ""))
    throw new StartupError("VAULT_ADDR must be an http or https address, since a vault:// prefix is allowed.");
  if (!token === !tokenFile) throw new StartupError("Set one of VAULT_TOKEN and VAULT_TOKEN_FILE with VAULT_ADDR.");
  return { address, token, tokenFile, namespace, caCertificate: caFile && readSettingFile("VAULT_CACERT", caFile) };
}
