/** A block is left out if it is on that page (`*` is any) and holds that text. */
export const notRun: [page: string, text: string, reason: string][] = [
  ["*", "npm run bench", "A benchmark takes minutes, and an idle machine."],
  ["*", "npm test --", "It would run the tests from within one of them."],
  [
    "README.md",
    "npm start",
    "scripts/start.test.ts has the script of `npm start`, and the pages here start the server that it builds. `npm test` is what runs this.",
  ],
  ["docs/demo.md", "npm run demo", "e2e/demo.spec.ts runs the demo."],
  [
    "docs/guides/contributing.md",
    "npm run dev",
    "`npm run dev` would rebuild the server under the other tests. `npm test` is what runs this.",
  ],
  ["docs/installing.md", "npm pack", "scripts/install.package.test.ts packs and installs it."],
  ["docs/installing.md", "docker ", "It needs Docker."],
  ["docs/backups.md", "DATABASE_URL=postgresql://", "It needs an empty PostgreSQL database."],
  ["docs/backups.md", "rotate-secret", "It needs the server stopped."],
  ["docs/scaling.md", "DATABASE_URL=postgresql://", "It needs PostgreSQL, and listens beyond loopback."],
  ["docs/observability.md", "npm start &", "It needs a collector, and port 3000."],
  ["docs/outbound-proxy.md", "HTTPS_PROXY=", "It needs a proxy and its certificate."],
  [
    "docs/secret-references.md",
    "TOOLGATE_REFERENCE_PREFIXES=",
    "It needs a server that was started with these settings.",
  ],
  ["docs/private-networks.md", "toolgate agent", "It needs Vault, or a package from the npm registry."],
  ["docs/private-networks.md", "local_only", "It needs a data-plane agent, Vault and PostgreSQL."],
  ["docs/mcp-servers.md", '"command": "npx"', "It needs a package from the npm registry."],
  ["docs/infrastructure.md", "rediss://", "It needs Redis."],
  [
    "docs/authorization.md",
    "DEVICE_CODE",
    "Its second line needs the first one's answer. `toolgate login` takes the same steps in the guides.",
  ],
  [
    "docs/command-line.md",
    "login --with-key",
    "These are four alternatives, each of which would wait for its own approval.",
  ],
  ["docs/command-line.md", "--follow", "It never ends."],
  ["docs/x402.md", "$PRIVATE_KEY", "An organization has one wallet, which the page's first example has made."],
];
