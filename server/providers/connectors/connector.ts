import type { z } from "zod";
import type { Json } from "@/server/platform/json";
import type { Deadline } from "@/server/platform/outbound/exchange";
import type { OutboundClient } from "@/server/platform/outbound/outbound-client";
import type { SocketGuard } from "@/server/platform/outbound/socket-guard";
import type { CredentialPlacement, HeldCredential } from "../credential";
import type { Attachment, Effect } from "../provider";

/** What an admin lets a system's tools reach. Stored sealed, so a change of shape needs a migration. */
export interface DataPolicy {
  /** Absent is every table. */
  tables?: string[];
  /** As `table.column`. */
  masked_columns?: string[];
  max_rows?: number;
  /** With `allowed`, a write needs confirmation only where the key or a rule asks for it. */
  writes?: "consent" | "allowed";
}

/** One system, as one connection reaches it. No secret reference is left in it. */
export interface Site {
  /** With its user name and password, escaped. Text, since one of several hosts is no URL: see `parseAddress`. */
  address: string;
  credential: HeldCredential | undefined;
  placement: CredentialPlacement;
  /** For a private certificate authority, as PEM. */
  caCertificate?: string;
  policy: DataPolicy;
  guard: SocketGuard;
  /** A guarded client for that origin, closed with the site. */
  http(origin: string): OutboundClient;
}

/** The limits of one call. A tool has the system itself enforce them. */
export interface Bounds {
  maxRows: number;
  deadline: Deadline;
}

export interface ConnectorOutput {
  result: Json;
  /** There was more than `maxRows`. The caller is told so, beside the result. */
  cut?: { rowCount: number; hint?: string };
  attachments?: Attachment[];
}

export interface ConnectorTool<Client, Input extends z.ZodObject = z.ZodObject> {
  /** The tool's name after the service's. Rules hang on it, so it never changes. */
  action: string;
  description: string;
  effect: Effect;
  /** Without `timeout_seconds` and `max_rows`, which are added. */
  input: Input;
  /** Gives it `max_rows`: true for the usual default and ceiling. */
  rows?: true | { usual: number; most: number };
  /** Throws a refusal that needs no connection, before anyone is asked to confirm. */
  admit?(args: z.output<Input>, policy: DataPolicy): void;
  run(client: Client, args: z.output<Input>, bounds: Bounds): Promise<ConnectorOutput>;
}

export interface TableOutline {
  /** As the policy names it. */
  name: string;
  /** What an admin may also write for it, such as its name with its schema. */
  otherNames?: string[];
  kind: "table" | "view";
  columns: { name: string; type: string; whyUnmaskable?: string }[];
  /** Its columns are those of a sample, so it may have others. */
  isSampled?: boolean;
}

/** A kind of system. Its module, and with it the driver, is loaded on first use. */
export interface Connector<Client = unknown> {
  /** Throws `INVALID_ARGUMENTS` for an address that it can't use. It need not connect yet. */
  open(site: Site): Client | Promise<Client>;
  close(client: Client): void | Promise<void>;
  /** Proves the address and credential, and is offered as the tool `test_connection` for all but databases. */
  test(client: Client, deadline: Deadline): Promise<{ version?: string; connected_as?: string; warnings?: string[] }>;
  /** For a database: every table, whatever the policy, for the admin who writes that policy. */
  outline?(client: Client, deadline: Deadline): Promise<TableOutline[]>;
  /** Turns a driver's error into a `ToolgateError`, or answers nothing for one that it doesn't know. */
  explain?(error: unknown): Error | undefined;
  tools: ConnectorTool<Client>[];
}

/** Types a connector's tools by their own input: `const tool = toolsFor<Client>()`. */
export function toolsFor<Client>() {
  return <Input extends z.ZodObject>(tool: ConnectorTool<Client, Input>) => tool as unknown as ConnectorTool<Client>;
}
