// The command and the dashboard both read this table, so nothing in this folder may need Node or the server.

export type ServerEntry = Record<string, string | string[] | Record<string, string>>;

export interface ClientFile {
  format: "json" | "toml";
  /** The top-level key that holds the servers by name. */
  section: string;
  /** The file for all of a person's projects. */
  user: {
    /** `settings` is where the platform keeps applications' settings. */
    base: "home" | "settings";
    folder?: string;
    name: string;
    /** The client's own variable that replaces the base, or the base and the folder. */
    movedBy?: { variable: string; replaces: "base" | "folder" };
  };
  /** From a project's root. */
  project?: string;
  /** Whether an entry names its transport in `type`. */
  isTyped?: true;
  /** The fields of a remote server's entry. Without them, the client can only start a program. */
  remote?: { url: string; headers: string; keyFrom: (variable: string) => ServerEntry };
}

export interface Client {
  id: string;
  name: string;
  aliases?: string[];
  file?: ClientFile;
  /** It calls from its vendor's servers, and takes no key. */
  isHosted?: true;
  /** The client's own command. `url` is quoted for a shell, and `header` is an option or empty. */
  addCommand?: (url: string, header: string) => string | undefined;
  /** For a client whose file only its own command should write. That takes a server's name, then its entry as JSON. */
  entryCommand?: { words: string; remote: ServerEntry; withoutKey: ServerEntry };
  installLink?: (name: string, url: string) => string;
  /** How a person adds the server where there is no file. */
  steps?: string;
  /** How the sign-in starts once the server is added. */
  signIn: (name: string) => string;
  note?: string;
}

export const defaultServerName = "toolgate";

export const bearer = (key: string) => ({ Authorization: `Bearer ${key}` });

const plainVariable = (variable: string) => ({ headers: bearer(`\${${variable}}`) });
const envVariable = (variable: string) => ({ headers: bearer(`\${env:${variable}}`) });
const query = (values: Record<string, string>) => new URLSearchParams(values).toString();

export const clients: Client[] = [
  {
    id: "claude-code",
    name: "Claude Code",
    file: {
      format: "json",
      section: "mcpServers",
      user: { base: "home", name: ".claude.json", movedBy: { variable: "CLAUDE_CONFIG_DIR", replaces: "base" } },
      project: ".mcp.json",
      isTyped: true,
      remote: { url: "url", headers: "headers", keyFrom: plainVariable },
    },
    addCommand: (url, header) => `claude mcp add --transport http ${defaultServerName} ${url} --scope user${header}`,
    signIn: (name) => `Start Claude Code, type \`/mcp\`, choose \`${name}\` and sign in.`,
  },
  {
    id: "claude-desktop",
    name: "Claude Desktop",
    file: {
      format: "json",
      section: "mcpServers",
      user: { base: "settings", folder: "Claude", name: "claude_desktop_config.json" },
    },
    signIn: () => "Restart Claude Desktop.",
    note: "Claude Desktop from the Microsoft Store keeps this file elsewhere: Settings → Developer → Edit Config shows where.",
  },
  {
    id: "claude-ai",
    name: "claude.ai",
    aliases: ["claude-web"],
    isHosted: true,
    installLink: (connectorName, connectorUrl) =>
      `https://claude.ai/customize/connectors?${query({ modal: "add-custom-connector", connectorName, connectorUrl })}`,
    steps: "In Claude, open Connectors, choose Add custom connector and paste this address.",
    signIn: () => "Choose Connect and sign in. The connector then works in Claude's desktop and mobile apps too.",
  },
  {
    id: "cursor",
    name: "Cursor",
    file: {
      format: "json",
      section: "mcpServers",
      user: { base: "home", folder: ".cursor", name: "mcp.json" },
      project: ".cursor/mcp.json",
      remote: { url: "url", headers: "headers", keyFrom: envVariable },
    },
    installLink: (name, url) =>
      `cursor://anysphere.cursor-deeplink/mcp/install?${query({ name, config: btoa(JSON.stringify({ url })) })}`,
    signIn: (name) => `In Cursor's MCP settings, connect \`${name}\` and sign in.`,
  },
  {
    id: "vscode",
    name: "VS Code",
    aliases: ["code", "visual-studio-code"],
    file: {
      format: "json",
      section: "servers",
      user: { base: "settings", folder: "Code/User", name: "mcp.json" },
      project: ".vscode/mcp.json",
      isTyped: true,
      remote: { url: "url", headers: "headers", keyFrom: envVariable },
    },
    installLink: (name, url) => `vscode:mcp/install?${encodeURIComponent(JSON.stringify({ name, type: "http", url }))}`,
    signIn: (name) => `In VS Code, run MCP: List Servers, start \`${name}\` and sign in.`,
  },
  {
    id: "codex",
    name: "Codex",
    aliases: ["codex-cli"],
    file: {
      format: "toml",
      section: "mcp_servers",
      user: {
        base: "home",
        folder: ".codex",
        name: "config.toml",
        movedBy: { variable: "CODEX_HOME", replaces: "folder" },
      },
      project: ".codex/config.toml",
      remote: { url: "url", headers: "http_headers", keyFrom: (variable) => ({ bearer_token_env_var: variable }) },
    },
    // Its command has no option for a header.
    addCommand: (url, header) => (header ? undefined : `codex mcp add ${defaultServerName} --url ${url}`),
    signIn: (name) => `Run \`codex mcp login ${name}\` and sign in.`,
  },
  {
    id: "chatgpt",
    name: "ChatGPT",
    isHosted: true,
    steps:
      "In ChatGPT, add a custom MCP server under Plugins (Apps in older versions), with this address and OAuth. Your workspace may ask for developer mode first.",
    signIn: () => "Sign in when ChatGPT asks.",
  },
  {
    id: "gemini-cli",
    name: "Gemini CLI",
    aliases: ["gemini"],
    file: {
      format: "json",
      section: "mcpServers",
      user: {
        base: "home",
        folder: ".gemini",
        name: "settings.json",
        movedBy: { variable: "GEMINI_CLI_HOME", replaces: "base" },
      },
      project: ".gemini/settings.json",
      isTyped: true,
      remote: { url: "url", headers: "headers", keyFrom: plainVariable },
    },
    addCommand: (url, header) => `gemini mcp add --transport http ${defaultServerName} ${url} --scope user${header}`,
    signIn: (name) => `Start Gemini CLI, type \`/mcp auth ${name}\` and sign in.`,
  },
  {
    id: "windsurf",
    name: "Windsurf",
    file: {
      format: "json",
      section: "mcpServers",
      user: { base: "home", folder: ".codeium/windsurf", name: "mcp_config.json" },
      remote: { url: "serverUrl", headers: "headers", keyFrom: envVariable },
    },
    signIn: () => "Refresh the MCP servers in Cascade's settings, and sign in.",
    note: "Versions named Devin Desktop keep this file elsewhere, such as `~/.config/devin/mcp_config.json`.",
  },
  {
    id: "openclaw",
    name: "OpenClaw",
    // Its file is JSON5, and may include others.
    entryCommand: {
      words: "openclaw mcp set",
      remote: { transport: "streamable-http" },
      withoutKey: { auth: "oauth" },
    },
    signIn: (name) => `Run \`openclaw mcp login ${name}\` and sign in.`,
  },
  {
    id: "other",
    name: "Another client",
    aliases: ["generic"],
    steps: "Add a remote (Streamable HTTP) MCP server with this address.",
    signIn: () => "A client that speaks OAuth opens the sign-in by itself.",
  },
];

/** The shape that most clients have copied. */
export const commonShape = {
  format: "json",
  section: "mcpServers",
  isTyped: true,
  remote: { url: "url", headers: "headers", keyFrom: plainVariable },
} satisfies Omit<ClientFile, "user">;

const lettersOf = (name: string) => name.toLowerCase().replace(/[\s._-]/g, "");

/** Takes a name as people write it: `VS Code`, `vs-code`, `claude.ai`. */
export function findClient(typed: string): Client | undefined {
  return clients.find(({ id, aliases = [] }) => [id, ...aliases].some((name) => lettersOf(name) === lettersOf(typed)));
}
