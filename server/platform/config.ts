import { homedir } from "node:os";
import { resolve } from "node:path";
import { z } from "zod";
import { readTrustedProxies, type AddressRange } from "./client-addresses";
import { StartupError } from "./errors";
import { readProxySettings } from "./outbound/proxy-settings";
import { readReferenceSettings, type ReferenceSettings } from "./reference-settings";
import { readStripeSettings, type StripeSettings } from "./stripe-settings";
import { readTelemetrySettings, type TelemetrySettings } from "./telemetry-settings";

export interface Config {
  port: number;
  host: string;
  /** An origin. While it is unset, any loopback name of the server works. */
  publicUrl?: string;
  dataDir: string;
  stopDelaySeconds: number;
  stopGraceSeconds: number;
  databaseUrl?: string;
  secret?: string;
  mail?: { smtpUrl: string; from: string };
  /** For each list that the directory searches: a mirror's address, or `off`. */
  directory: { mcpRegistry?: string; apisGuru?: string };
  /** Origins on a private network that may hold OAuth clients' metadata documents. */
  clientOrigins: string[];
  /** Reverse proxies whose forwarded headers are believed. */
  trustedProxies: AddressRange[];
  references: ReferenceSettings;
  stripe?: StripeSettings;
  telemetry: TelemetrySettings;
  /** Set by `npm run demo`: every page says so, and no call leaves the machine. */
  isDemo: boolean;
  /** Checked only when it is used, which is on an instance with no account. */
  init: { email?: string; password?: string; apiKey?: string };
}

const addressOrOff = z
  .string()
  .overwrite((text) => text.replace(/^off$/i, "off"))
  .refine(
    (text) => text === "off" || /^https?:$/.test(URL.parse(text)?.protocol ?? ""),
    "must be an http or https address, or off",
  )
  .optional();

const wholeSeconds = z.string().regex(/^\d{1,4}$/, "must be a whole number of seconds, from 0 to 9999");

const environment = z
  .object({
    PORT: z
      .string()
      .default("3000")
      .refine((port) => /^\d+$/.test(port) && Number(port) <= 65535, "must be a number from 0 to 65535"),
    TOOLGATE_HOST: z.string().default("127.0.0.1"),
    TOOLGATE_URL: z
      .string()
      .refine(isHttpOrigin, "must be an http or https address with no path, such as https://tools.example.com")
      .optional(),
    TOOLGATE_DATA_DIR: z.string().default("~/.toolgate"),
    TOOLGATE_STOP_DELAY_SECONDS: wholeSeconds.default("0"),
    TOOLGATE_STOP_GRACE_SECONDS: wholeSeconds.default("30"),
    DATABASE_URL: z
      .string()
      .regex(/^postgres(ql)?:\/\//i, "must start with postgresql://. Unset it to use the embedded database")
      .optional(),
    TOOLGATE_SECRET: z.string().min(32, "must be at least 32 characters long").optional(),
    TOOLGATE_SMTP_URL: z
      .string()
      .regex(/^smtps?:\/\//i, "must start with smtp:// or smtps://")
      .optional(),
    TOOLGATE_MAIL_FROM: z.string().optional(),
    TOOLGATE_MCP_REGISTRY_URL: addressOrOff,
    TOOLGATE_APIS_GURU_URL: addressOrOff,
    TOOLGATE_CLIENT_ORIGINS: z
      .string()
      .default("")
      .transform((list): string[] => list.match(/[^\s,]+/g) ?? [])
      .refine((list) => list.every(isHttpOrigin), "must be http or https addresses with no path, separated by commas"),
    TOOLGATE_DEMO: z.literal("true", "must be true, or unset").optional(),
    TOOLGATE_INIT_EMAIL: z.string().optional(),
    TOOLGATE_INIT_API_KEY: z.string().optional(),
  })
  .refine((env) => !env.DATABASE_URL || env.TOOLGATE_SECRET, {
    path: ["TOOLGATE_SECRET"],
    error: "is required with DATABASE_URL. Make one with `openssl rand -base64 32`, and keep it safe",
  })
  .refine((env) => !env.TOOLGATE_SMTP_URL || env.TOOLGATE_MAIL_FROM, {
    path: ["TOOLGATE_MAIL_FROM"],
    error: "is required with TOOLGATE_SMTP_URL: the address that mail comes from",
  });

function isHttpOrigin(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`;
}

export function readConfig(variables: Record<string, string | undefined>): Config {
  const given = Object.entries(variables).map(([name, value]) => [name, value?.trim()] as const);
  const parsed = environment.safeParse(Object.fromEntries(given.filter(([, value]) => value)));
  if (!parsed.success) {
    throw new StartupError(parsed.error.issues.map((issue) => `${issue.path.join()} ${issue.message}.`).join("\n"));
  }
  // Each thread reads these for itself. This refuses bad ones at the start.
  readProxySettings(variables);
  const env = parsed.data;
  return {
    port: Number(env.PORT),
    host: env.TOOLGATE_HOST,
    publicUrl: env.TOOLGATE_URL && new URL(env.TOOLGATE_URL).origin,
    // A .env file or a service manager passes "~" on as it is.
    dataDir: resolve(env.TOOLGATE_DATA_DIR.replace(/^~(?=$|[\\/])/, homedir)),
    stopDelaySeconds: Number(env.TOOLGATE_STOP_DELAY_SECONDS),
    stopGraceSeconds: Number(env.TOOLGATE_STOP_GRACE_SECONDS),
    databaseUrl: env.DATABASE_URL,
    secret: env.TOOLGATE_SECRET,
    mail: env.TOOLGATE_SMTP_URL ? { smtpUrl: env.TOOLGATE_SMTP_URL, from: env.TOOLGATE_MAIL_FROM ?? "" } : undefined,
    directory: { mcpRegistry: env.TOOLGATE_MCP_REGISTRY_URL, apisGuru: env.TOOLGATE_APIS_GURU_URL },
    clientOrigins: env.TOOLGATE_CLIENT_ORIGINS.map((origin) => new URL(origin).origin),
    trustedProxies: readTrustedProxies(variables.TOOLGATE_TRUSTED_PROXIES),
    references: readReferenceSettings(variables),
    stripe: readStripeSettings(variables),
    telemetry: readTelemetrySettings(variables),
    isDemo: env.TOOLGATE_DEMO !== undefined,
    init: {
      email: env.TOOLGATE_INIT_EMAIL,
      // Spaces count in a password; the line end of a secret file does not.
      password: variables.TOOLGATE_INIT_PASSWORD?.replace(/[\r\n]+$/, ""),
      apiKey: env.TOOLGATE_INIT_API_KEY,
    },
  };
}

export function publicUrlOf({ publicUrl, port }: Config): string {
  return publicUrl ?? `http://localhost:${port}`;
}
