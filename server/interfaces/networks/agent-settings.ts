import { parseProgram, type AllowedProgram } from "@/server/core/networks/data-plane/programs";
import { tokenPrefix } from "@/server/core/networks/protocol";
import { messageOf, StartupError } from "@/server/platform/errors";
import { isLoopbackHost } from "@/server/platform/loopback-host";
import { parseHostRule, type HostRule } from "@/server/platform/outbound/host-rules";
import { readProxySettings } from "@/server/platform/outbound/proxy-settings";
import { listIn, readReferenceSettings, readSettingFile } from "@/server/platform/reference-settings";
import type { ReferenceSettings, Variables } from "@/server/platform/reference-settings";
import { parsePrefixes, type Prefix } from "@/server/providers/references/prefixes";

export interface AgentOptions {
  url?: string;
  tokenFile?: string;
  allow?: string[];
  references?: string[];
  command?: string[];
}

export interface AgentSettings {
  gateway: URL;
  /** A file is read each time, so that a new token in it needs no restart. */
  token(): string;
  hasTokenFile: boolean;
  allow: HostRule[];
  references: ReferenceSettings;
  prefixes: Prefix[];
  programs: AllowedProgram[];
  stopGraceSeconds: number;
}

function each<T>(option: string, texts: string[], parse: (text: string) => T): T[] {
  if (texts.length > 500) throw new StartupError(`${option} takes at most 500 entries.`);
  try {
    return texts.map(parse);
  } catch (error) {
    throw new StartupError(`${option} ${messageOf(error)}.`);
  }
}

function gatewayAt(text = ""): URL {
  const url = URL.parse(text.trim());
  if (!url || !/^https?:$/.test(url.protocol) || url.username)
    throw new StartupError("Give the gateway's address as --url or TOOLGATE_URL, such as https://tools.example.com.");
  if (url.protocol === "http:" && !isLoopbackHost(url.hostname))
    throw new StartupError(
      `Over http, anyone on the way to ${url.host} could read the token and send calls. Use https.`,
    );
  return url;
}

function tokenReader(file: string | undefined, variable = ""): () => string {
  return () => {
    const token = file ? readSettingFile("The token's file", file) : variable.trim();
    if (new RegExp(`^${tokenPrefix}_[\\w-]+$`).test(token)) return token;
    const problem = token ? `That is no agent's token, which starts with ${tokenPrefix}_` : "The agent has no token";
    throw new StartupError(`${problem}. Add it at /networks, and set TOOLGATE_AGENT_TOKEN or --token-file.`);
  };
}

/** An option adds to its variable's list. */
export function readAgentSettings(options: AgentOptions, variables: Variables): AgentSettings {
  const gateway = gatewayAt(options.url ?? variables.TOOLGATE_URL);
  const tokenFile = options.tokenFile ?? (variables.TOOLGATE_AGENT_TOKEN_FILE?.trim() || undefined);
  const token = tokenReader(tokenFile, variables.TOOLGATE_AGENT_TOKEN);
  token();
  readProxySettings(variables);
  const allow = each(
    "--allow",
    listIn([variables.TOOLGATE_AGENT_ALLOW, ...(options.allow ?? [])].join()),
    parseHostRule,
  );
  const commands = [...(variables.TOOLGATE_AGENT_COMMANDS?.match(/\S.*/g) ?? []), ...(options.command ?? [])];
  if (allow.length + commands.length === 0)
    throw new StartupError(
      "Name the hosts that it may reach, as in --allow db.internal:5432, or in TOOLGATE_AGENT_ALLOW.",
    );
  const references = readReferenceSettings(variables, listIn(options.references?.join()));
  const prefixes = parsePrefixes(references.prefixes);
  if (prefixes.some(({ organization }) => organization))
    throw new StartupError("An agent serves one organization, so its prefixes name none.");
  const grace = variables.TOOLGATE_STOP_GRACE_SECONDS?.trim() || "30";
  if (!/^\d{1,4}$/.test(grace)) throw new StartupError("TOOLGATE_STOP_GRACE_SECONDS must be a number of seconds.");
  return {
    ...{ gateway, token, hasTokenFile: !!tokenFile, allow, references, prefixes, stopGraceSeconds: Number(grace) },
    programs: each("--command", commands, parseProgram),
  };
}
