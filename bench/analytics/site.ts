import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inProject } from "@/scripts/lib/project";
import { ScriptError } from "@/scripts/lib/script-error";
import { pendingMigrations } from "@/server/platform/database/migrations";
import { connectPostgres, connectSqlite } from "@/test/support/storage";
import { startProcess } from "../processes";

export const unthrottled = { rate_limit_per_minute: 2_000_000_000 };

/** What is known of a database once its history is written. */
interface Notes {
  schema: string;
  secret: string;
  apiKey: string;
  organizationId: string;
  endMs: number;
}

const schema = createHash("sha256")
  .update(JSON.stringify(pendingMigrations(inProject("prisma", "migrations", "sqlite"), [])))
  .digest("hex");

/** A database of some size that outlives its gateway, and the run too if its folder does. */
export class Site {
  readonly env: Record<string, string>;
  readonly isPostgres: boolean;
  notes: Notes = { schema, secret: randomUUID(), apiKey: randomUUID(), organizationId: "", endMs: Date.now() };
  origin = "";
  pid = 0;
  private readonly name: string;
  readonly folder: string;

  constructor(
    parent: string,
    readonly size: number,
    private readonly serverUrl?: string,
  ) {
    this.isPostgres = serverUrl !== undefined;
    this.name = `toolgate_bench_${size}`;
    this.folder = join(parent, `${this.isPostgres ? "postgresql" : "sqlite"}-${size}`);
    this.env = { TOOLGATE_DATA_DIR: this.folder };
    if (serverUrl) this.env.DATABASE_URL = Object.assign(new URL(serverUrl), { pathname: this.name }).href;
  }

  /** The operator's. */
  get login() {
    return { email: "operator@example.com", password: `password ${this.notes.secret}` };
  }

  connect() {
    const url = this.env.DATABASE_URL;
    return url ? connectPostgres(url) : connectSqlite(join(this.folder, "toolgate.db"));
  }

  async query(sql: string) {
    const connection = await this.connect();
    return connection.query(sql).finally(() => connection.close());
  }

  timeOf(ms: number): string {
    return this.isPostgres ? `'${new Date(ms).toISOString()}'` : String(ms);
  }

  /** False if an earlier run left none, or left one of another schema. */
  reuse(): boolean {
    const file = join(this.folder, "notes.json");
    const notes = existsSync(file) ? (JSON.parse(readFileSync(file, "utf8")) as Notes) : undefined;
    if (notes?.schema === schema) this.notes = notes;
    return notes === this.notes;
  }

  keep(): void {
    writeFileSync(join(this.folder, "notes.json"), JSON.stringify(this.notes));
  }

  async create(): Promise<void> {
    await this.remove();
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    await this.onServer(`CREATE DATABASE ${this.name}`);
  }

  async remove(): Promise<void> {
    rmSync(this.folder, { recursive: true, force: true });
    await this.onServer(`DROP DATABASE IF EXISTS ${this.name} WITH (FORCE)`);
  }

  /** Trades the operator's first key for one that is never throttled or asked to confirm. */
  async takeFreeKey(): Promise<void> {
    const key = { name: "benchmark", scopes: ["all"], require_confirmation: false, ...unthrottled };
    this.notes.apiKey = (await this.post<{ api_key: string }>("/keys", key)).api_key;
  }

  async start(nodeFlags: string[] = []): Promise<void> {
    const args = [...nodeFlags, "dist/main.js"];
    const { pid, announced } = await startProcess("Toolgate", args, /^Toolgate is ready at \S+:(\d+)/, {
      ...this.env,
      NODE_ENV: "production",
      PORT: "0",
      TOOLGATE_SECRET: this.notes.secret,
      TOOLGATE_INIT_EMAIL: this.login.email,
      TOOLGATE_INIT_PASSWORD: this.login.password,
      TOOLGATE_MCP_REGISTRY_URL: "off",
      TOOLGATE_APIS_GURU_URL: "off",
      TOOLGATE_INIT_API_KEY: this.notes.apiKey,
    });
    [this.pid, this.origin] = [pid, `http://127.0.0.1:${announced}`];
  }

  async post<Answer>(path: string, body: object): Promise<Answer> {
    const headers = { authorization: `Bearer ${this.notes.apiKey}`, "content-type": "application/json" };
    const response = await fetch(`${this.origin}/api/v1${path}`, {
      method: "POST",
      headers,
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new ScriptError(`Toolgate answered ${path} with: ${(await response.text()).slice(0, 500)}`);
    return (await response.json()) as Answer;
  }

  private async onServer(sql: string): Promise<void> {
    if (!this.serverUrl) return;
    const connection = await connectPostgres(this.serverUrl);
    await connection.query(sql).finally(() => connection.close());
  }
}
