import manifest from "@/package.json";

export const version = manifest.version;

/** How Toolgate names itself to MCP clients and servers. */
export const implementation = { name: "toolgate", version };
