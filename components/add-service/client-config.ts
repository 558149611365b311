import { parseTree, printParseErrorCode, stripComments, type Node, type ParseError } from "jsonc-parser";
import type { Translate } from "@/components/i18n/translate";

type Texts = Record<string, string>;

/** One entry of an MCP client's configuration. Its texts may still hold placeholders. */
export type ConfiguredServer = { name: string; unused: string[] } & (
  | { kind: "mcp"; url: string; headers: Texts }
  | { kind: "stdio"; command: string; args: string[]; cwd?: string; env: Texts }
);

const addressKeys = ["url", "serverUrl", "httpUrl", "uri"];
const wrapperKeys = ["mcpServers", "servers", "context_servers", "mcp"];
// The transport is found by trying.
const transportKeys = ["type", "transport", "transportType"];

function membersOf(node: Node | undefined): Map<string, Node> {
  const pairs = node?.type === "object" ? (node.children ?? []) : [];
  return new Map(
    pairs.flatMap(({ children: [key, value] = [] }) => (key && value ? [[String(key.value), value]] : [])),
  );
}

const isServer = (members: Map<string, Node>) =>
  [...addressKeys, "command"].some((key) => members.get(key)?.type === "string") ||
  members.get("command")?.type === "array";

function findEntries(node: Node | undefined): [string, Map<string, Node>][] {
  const members = membersOf(node);
  if (isServer(members)) return [["", members]];
  const entries = [...members].map(([name, value]): [string, Map<string, Node>] => [name, membersOf(value)]);
  const wrapped = wrapperKeys.filter((key) => members.has(key) && !isServer(membersOf(members.get(key))));
  return wrapped.length > 0
    ? wrapped.flatMap((key) => findEntries(members.get(key)))
    : entries.filter(([, one]) => isServer(one));
}

function readEntry(source: string, name: string, members: Map<string, Node>): ConfiguredServer {
  const unread = new Set([...members.keys()].filter((key) => !transportKeys.includes(key)));
  const take = (...keys: string[]) => {
    const key = keys.find((one) => members.has(one)) ?? "";
    unread.delete(key);
    return members.get(key);
  };
  // A number is taken as it is written.
  const textOf = (node: Node) =>
    node.type === "string" ? String(node.value) : source.slice(node.offset, node.offset + node.length);
  const listOf = (node: Node | undefined) =>
    (node?.type === "array" ? (node.children ?? []) : node ? [node] : []).map(textOf);
  const textsOf = (node: Node | undefined) =>
    Object.fromEntries([...membersOf(node)].map(([key, value]) => [key, textOf(value)]));

  const [url] = listOf(take(...addressKeys));
  if (url !== undefined) return { name, kind: "mcp", url, headers: textsOf(take("headers")), unused: [...unread] };

  const given = [...listOf(take("command")), ...listOf(take("args"))];
  // Some clients take a whole command line as `command`. A path may hold spaces, and is left whole.
  const [line = ""] = given;
  const [command = "", ...args] =
    given.length === 1 && /^[\w.-]+ [^"'\\]+$/.test(line) ? line.trim().split(/ +/) : given;
  const [env, [cwd]] = [textsOf(take("env", "environment")), listOf(take("cwd"))];
  const server = { name, kind: "stdio" as const, command, args, cwd, env, unused: [...unread] };
  return behindBridge(server) ?? server;
}

/** `mcp-remote URL` only carries a client's stdio to a remote server, which the gateway reaches by itself. */
function behindBridge({
  name,
  command,
  args,
  env,
  unused,
}: Extract<ConfiguredServer, { kind: "stdio" }>): ConfiguredServer | undefined {
  const words = [command, ...args];
  const start = words.findIndex((word) => /(^|[/\\])mcp-remote(@[^/]+)?$/.test(word));
  if (start < 0) return undefined;
  const unreadEnv = new Set(Object.keys(env));
  const expand = (word: string) =>
    word.replace(/\$\{(\w+)\}/g, (whole, key: string) => {
      unreadEnv.delete(key);
      return Object.hasOwn(env, key) ? (env[key] ?? whole) : whole;
    });
  const rest = words.slice(start + 1).map(expand);
  const isHeader = (index: number) => rest[index - 1] === "--header";
  const url = rest.find((word, index) => !isHeader(index) && /^(https?:\/\/|\$\{)/i.test(word));
  if (url === undefined) return undefined;
  // The colon in `${env:NAME}` comes after the header's own.
  const headers = rest.filter((_, index) => isHeader(index)).map((word) => /^([^:]*):?(.*)$/s.exec(word) ?? []);
  const flags = rest.filter(
    (word) => word.startsWith("--") && !["--header", "--transport", "--allow-http"].includes(word),
  );
  return {
    ...{ name, kind: "mcp", url, unused: [...unused, ...flags, ...unreadEnv] },
    headers: Object.fromEntries(headers.map(([, key = "", value = ""]) => [key.trim(), value.trim()])),
  };
}

/** Takes comments, trailing commas, and a fragment without its outer braces. */
export function readClientConfig(t: Translate, text: string): { servers: ConfiguredServer[] } | { problem: string } {
  const isWhole = stripComments(text).trimStart().startsWith("{");
  const source = isWhole ? text.replace(/,\s*$/, "") : `{${text.replace(/^(\s*),/, "$1")}\n}`;
  const errors: ParseError[] = [];
  const root = parseTree(source, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error) {
    const line = Math.min(source.slice(0, error.offset).split("\n").length, text.trimEnd().split("\n").length);
    const fault = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    return { problem: t("This configuration can't be read: {fault} on line {line}.", { fault, line }) };
  }
  const servers = findEntries(root).map(([name, members]) => readEntry(source, name, members));
  return servers.length > 0
    ? { servers }
    : { problem: t("This configuration has no server with a `url` or a `command`.") };
}
