import { shellWord } from "@/components/ui/shell-word";
import { stringifyJson } from "@/server/platform/json";
import type { SampleCall } from "./use-sample-call";

interface ConnectSnippet {
  value: string;
  label: string;
  instruction: string;
  code: string;
}

/** How each client is pointed at this instance, complete and ready to paste. */
export function connectSnippets(publicUrl: string, apiKey: string, sampleCall?: SampleCall): ConnectSnippet[] {
  const url = `${publicUrl}/mcp`;
  const headers = { Authorization: `Bearer ${apiKey}` };
  const header = `"Authorization: ${headers.Authorization}"`;
  const json = (value: object) => JSON.stringify(value, null, 2);
  return [
    {
      value: "claude-code",
      label: "Claude Code",
      instruction: "Run this in a terminal, then ask Claude to use one of your tools.",
      code: `claude mcp add --transport http toolgate ${url} --header ${header}`,
    },
    {
      value: "cursor",
      label: "Cursor",
      instruction: "Add this to `.cursor/mcp.json`, in your project or your home folder.",
      code: json({ mcpServers: { toolgate: { url, headers } } }),
    },
    {
      value: "vscode",
      label: "VS Code",
      instruction: "Add this to `.vscode/mcp.json` in your project.",
      code: json({ servers: { toolgate: { type: "http", url, headers } } }),
    },
    { value: "curl", label: "curl", ...curlSnippet(`${publicUrl}/api/v1`, header, sampleCall) },
  ];
}

function curlSnippet(restUrl: string, header: string, call: SampleCall | undefined) {
  if (!call) {
    return {
      instruction: "This lists the services that the key may use.",
      code: `curl ${restUrl}/services \\\n  -H ${header}`,
    };
  }
  const lines = [
    `curl ${restUrl}/tools/call/${call.toolName}`,
    `-H ${header}`,
    `-H "Content-Type: application/json"`,
    // The arguments come from an upstream's schema, and must stay data when pasted.
    `-d ${shellWord(stringifyJson({ arguments: call.args }))}`,
  ];
  return { instruction: `This calls \`${call.toolName}\`, which only reads.`, code: lines.join(" \\\n  ") };
}
