import { bearer, commonShape, type Client, type ClientFile, type ServerEntry } from "./clients";

export type Shape = Omit<ClientFile, "user">;

export interface Connection {
  /** The gateway's origin. */
  gatewayUrl: string;
  /** Options of the MCP address, such as `?expose=github`. */
  search?: string;
  /** With neither, the person signs in. */
  key?: string;
  keyVariable?: string;
  /** Goes through `toolgate stdio` even where the client could call the gateway itself. */
  overStdio?: boolean;
  /** The words that start the `toolgate` command. */
  program?: [string, ...string[]];
}

export const apiKeyVariable = "TOOLGATE_API_KEY";

export const mcpAddressOf = (gatewayUrl: string, search = "") => `${gatewayUrl}/mcp${search}`;

export function serverEntry({ isTyped, remote }: Shape, connection: Connection): ServerEntry {
  const { gatewayUrl, search, key, keyVariable, overStdio, program: [command, ...words] = ["toolgate"] } = connection;
  if (overStdio || !remote) {
    const options = [...new URLSearchParams(search)].flatMap(([name, value]) => [`--${name}`, value]);
    return {
      ...(isTyped && { type: "stdio" }),
      command,
      args: [...words, "stdio", "--url", gatewayUrl, ...options],
      ...(key && { env: { [apiKeyVariable]: key } }),
    };
  }
  return {
    ...(isTyped && { type: "http" }),
    [remote.url]: mcpAddressOf(gatewayUrl, search),
    ...(key && { [remote.headers]: bearer(key) }),
    ...(keyVariable && remote.keyFrom(keyVariable)),
  };
}

/** What has a client with an `entryCommand` store the entry itself, for a POSIX shell. */
export function entryCommandOf({ entryCommand }: Client, name: string, connection: Connection): string | undefined {
  if (!entryCommand) return undefined;
  const { words, remote, withoutKey } = entryCommand;
  const { overStdio, key, keyVariable } = connection;
  const entry = serverEntry({ ...commonShape, isTyped: undefined }, connection);
  const whole = overStdio ? entry : { ...entry, ...remote, ...(!key && !keyVariable && withoutKey) };
  return `${words} ${name} '${JSON.stringify(whole).replaceAll("'", "\\u0027")}'`;
}

/** A whole file that holds only this entry. */
export function entryText({ format, section }: Shape, name: string, entry: ServerEntry): string {
  if (format === "json") return JSON.stringify({ [section]: { [name]: entry } }, null, 2);
  return [`[${section}.${name}]`, ...tomlPairs(entry)].join("\n");
}

// An entry's keys need no quotes, and TOML reads JSON's strings.
function tomlPairs(table: ServerEntry): string[] {
  return Object.entries(table).map(([key, value]) => {
    if (typeof value === "string") return `${key} = ${JSON.stringify(value)}`;
    if (Array.isArray(value)) return `${key} = [${value.map((word) => JSON.stringify(word)).join(", ")}]`;
    return `${key} = { ${tomlPairs(value).join(", ")} }`;
  });
}
