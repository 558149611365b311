/** The variables of `docs/configuration-reference.md`. Its test holds the names and the server's defaults to the code. */
export const variableSections: Record<string, [name: string, byDefault: string, meaning: string][]> = {
  "The server": [
    ["PORT", "3000", "`0` picks a free one"],
    ["TOOLGATE_HOST", "127.0.0.1", "The address to listen on"],
    [
      "TOOLGATE_URL",
      "",
      "The public address, with no path. Unset, it is `http://localhost:$PORT`. Other host names are refused, apart from `localhost` and IP addresses",
    ],
    [
      "TOOLGATE_DATA_DIR",
      "~/.toolgate",
      "The embedded database and the generated secret, readable by their owner only",
    ],
    ["DATABASE_URL", "", "A PostgreSQL database in place of the embedded one"],
    [
      "TOOLGATE_SECRET",
      "",
      "The root of all encryption keys, 32 characters or more. Required with `DATABASE_URL`, and otherwise generated",
    ],
    [
      "TOOLGATE_INIT_EMAIL",
      "",
      "With the next, creates the operator and their organization. Ignored once an account exists",
    ],
    ["TOOLGATE_INIT_PASSWORD", "", "The operator's password"],
    [
      "TOOLGATE_INIT_API_KEY",
      "",
      "With those, a key of 32 characters or more, with the scope `all` and no confirmation",
    ],
    ["TOOLGATE_STOP_GRACE_SECONDS", "30", "How long calls in flight get when the server [stops](running.md#stopping)"],
    [
      "TOOLGATE_STOP_DELAY_SECONDS",
      "0",
      "How long after `SIGTERM` readiness fails while calls are still served, so that a load balancer can turn away first",
    ],
    [
      "TOOLGATE_TRUSTED_PROXIES",
      "",
      "Reverse proxies whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed: addresses, ranges, `loopback` or `private`, separated by commas",
    ],
    [
      "TOOLGATE_CLIENT_ORIGINS",
      "",
      "Private origins, separated by commas, that may hold [OAuth clients' documents](authorization.md#how-a-client-is-known)",
    ],
    [
      "TOOLGATE_DEMO",
      "",
      "[`npm run demo`](demo.md) sets it to `true`: every page says so, and no call leaves the machine",
    ],
  ],
  "Outbound calls": [
    [
      "HTTPS_PROXY",
      "",
      "A [proxy](outbound-proxy.md) for `https` addresses. This and the next two may be in lower case",
    ],
    ["HTTP_PROXY", "", "One for `http` addresses"],
    ["NO_PROXY", "", "Hosts that are reached without it"],
    [
      "TOOLGATE_PROXY_RESOLVES",
      "",
      "[Names that only the proxy can look up](outbound-proxy.md#names-that-only-the-proxy-knows)",
    ],
    [
      "NODE_EXTRA_CA_CERTS",
      "",
      "A PEM file of [private certificate authorities](outbound-proxy.md#a-private-certificate-authority). Not from `.env`",
    ],
    [
      "TOOLGATE_MCP_REGISTRY_URL",
      "",
      "A mirror of the MCP Registry for the [directory](directory.md) to search, or `off`. Unset, it is the public one",
    ],
    ["TOOLGATE_APIS_GURU_URL", "", "The same for APIs.guru"],
  ],
  "Mail and card payments": [
    [
      "TOOLGATE_SMTP_URL",
      "",
      "For invitations, password resets and alerts, such as `smtps://user:password@mail.example.com`",
    ],
    ["TOOLGATE_MAIL_FROM", "", "The sender's address. Required with `TOOLGATE_SMTP_URL`"],
    ["TOOLGATE_STRIPE_SECRET_KEY", "", "Lets members [buy credits by card](spending.md#card-payments)"],
    ["TOOLGATE_STRIPE_WEBHOOK_SECRET", "", "Set both or neither"],
    ["TOOLGATE_STRIPE_API_URL", "https://api.stripe.com", "Where Stripe is reached"],
  ],
  "Secret references": [
    ["TOOLGATE_REFERENCE_PREFIXES", "", "What [secret references](secret-references.md) may read"],
    ["TOOLGATE_REFERENCE_CACHE_SECONDS", "30", "How long such a secret is kept in memory"],
    ["VAULT_ADDR", "", "Where Vault is. Its variables are read only if a `vault://` prefix is allowed"],
    ["VAULT_TOKEN", "", "Its token"],
    ["VAULT_TOKEN_FILE", "", "In its place, a file that is read each time"],
    ["VAULT_NAMESPACE", "", "Its namespace"],
    ["VAULT_CACERT", "", "A file with its private certificate authority"],
  ],
  "Logs, metrics and traces": [
    ["TOOLGATE_LOG_LEVEL", "info", "`debug`, `info`, `warn`, `error` or `silent`"],
    ["TOOLGATE_LOG_REQUESTS", "false", "A line for each request"],
    ["TOOLGATE_METRICS_TOKEN", "", "Serves `/metrics` to whoever sends it. 16 characters or more"],
    [
      "OTEL_EXPORTER_OTLP_ENDPOINT",
      "",
      "Sends traces to that collector. OpenTelemetry's [other variables](observability.md) work too",
    ],
  ],
  "The command": [
    [
      "TOOLGATE_API_KEY",
      "",
      "A key in place of [the saved sign-in](command-line.md#signing-in). `TOOLGATE_URL` names the gateway",
    ],
    ["TOOLGATE_CONFIG_DIR", "", "Where sign-ins are saved. Unset, it is `~/.config/toolgate`"],
    ["TOOLGATE_TIMEOUT_SECONDS", "", "How long a silent gateway is waited for. `0` lifts the limit"],
    ["TOOLGATE_NEW_SECRET", "", "The secret that [`rotate-secret`](backups.md#rotating-the-root-secret) changes to"],
  ],
  "The data-plane agent": [
    ["TOOLGATE_AGENT_TOKEN", "", "The [agent's](private-networks.md) token"],
    ["TOOLGATE_AGENT_TOKEN_FILE", "", "In its place, a file that is read at each connection"],
    ["TOOLGATE_AGENT_ALLOW", "", "The hosts that it may reach, separated by commas"],
    ["TOOLGATE_AGENT_COMMANDS", "", "The stdio servers that it may run, one on each line"],
  ],
};

export const variables = Object.values(variableSections).flat();
