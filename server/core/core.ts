import { publicUrlOf, type Config } from "@/server/platform/config";
import type { Keyring } from "@/server/platform/crypto/keyring";
import type { Database } from "@/server/platform/database/database";
import { RecordWriter } from "@/server/platform/database/record-writer";
import { Mailer } from "@/server/platform/mailer";
import { confineToLoopback } from "@/server/platform/outbound/address-guard";
import type { Storage } from "@/server/platform/storage";
import { Grants } from "./apps/grants";
import { Catalogs } from "./catalog/catalogs";
import { ImportProgress } from "./catalog/import-progress";
import { Connections } from "./connections/connections";
import { Refresher } from "./definitions/refresher";
import { Directory } from "./directory/directory";
import { Backoff } from "./execution/backoff";
import { CallsInFlight } from "./execution/calls-in-flight";
import { Callers } from "./identity/callers";
import { KeyRateLimiter } from "./identity/key-rate-limiter";
import { KeyUsage } from "./identity/key-usage";
import { SignInThrottle } from "./identity/sign-in-throttle";
import { Reliability } from "./reliability/reliability";
import { StoredResults } from "./results/stored-results";
import { Requests } from "./retries/requests";
import { Learning } from "./search/learning/learning";
import { Embeddings } from "./search/meaning/embeddings";
import { Misses } from "./search/misses/misses";
import { Skills } from "./skills/skills";
import { Usage } from "./analytics/usage/usage";
import { Meter } from "./plans/meter";
import { Pruner } from "./retention/pruner";
import { Alerts } from "./alerts/alerts";
import { Telemetry } from "./telemetry/telemetry";
import { Tenants } from "./tenancy/tenants";
import { Announcer } from "./webhooks/announcer";
import { Runs } from "./workflows/runs/runs";
import { Scheduler } from "./workflows/schedules/scheduler";
import { Networks } from "./networks/networks";
import { Wallets } from "./wallet/wallets";
import { Feedback } from "./feedback/feedback";

/** All that a running gateway holds. Operations are functions over it. */
export interface Core {
  database: Database;
  keyring: Keyring;
  /** With no final slash. */
  publicUrl: string;
  /** False while TOOLGATE_URL is unset, when any of the server's local names works. */
  isUrlFixed: boolean;
  isDemo: boolean;
  trustedProxies: Config["trustedProxies"];
  directory: Directory;
  tenants: Tenants;
  callers: Callers;
  catalogs: Catalogs;
  refresher: Refresher;
  imports: ImportProgress;
  connections: Connections;
  announcer: Announcer;
  calls: CallsInFlight;
  requests: Requests;
  backoff: Backoff;
  records: RecordWriter;
  storedResults: StoredResults;
  rateLimiter: KeyRateLimiter;
  keyUsage: KeyUsage;
  signInThrottle: SignInThrottle;
  skills: Skills;
  usage: Usage;
  meter: Meter;
  pruner: Pruner;
  alerts: Alerts;
  reliability: Reliability;
  embeddings: Embeddings;
  learning: Learning;
  misses: Misses;
  grants: Grants;
  runs: Runs;
  scheduler: Scheduler;
  networks: Networks;
  wallets: Wallets;
  feedback: Feedback;
  mailer: Mailer;
  telemetry: Telemetry;
}

const runningParts = (core: Core) => [
  core.connections,
  core.announcer,
  core.calls,
  core.requests,
  core.skills,
  core.usage,
  core.meter,
  core.pruner,
  core.alerts,
  core.reliability,
  core.embeddings,
  core.learning,
  core.misses,
  core.grants,
  core.networks,
  core.wallets,
  core.feedback,
  core.scheduler,
  core.runs,
];

export async function startCore({ database, keyring }: Storage, config: Config): Promise<Core> {
  if (config.isDemo) confineToLoopback();
  const records = new RecordWriter(database.records);
  const tenants = new Tenants(database, records);
  await database.listen(tenants);
  const refresher = new Refresher();
  const networks = new Networks(config);
  const core = {
    database,
    keyring,
    publicUrl: publicUrlOf(config),
    isUrlFixed: config.publicUrl !== undefined,
    isDemo: config.isDemo,
    trustedProxies: config.trustedProxies,
    directory: new Directory(config.directory),
    tenants,
    callers: new Callers(database.client, tenants),
    catalogs: new Catalogs(tenants, keyring, networks, (...service) => refresher.onListChanged(...service)),
    refresher,
    imports: new ImportProgress(tenants),
    connections: new Connections(),
    announcer: new Announcer(),
    calls: new CallsInFlight(),
    requests: new Requests(),
    backoff: new Backoff(),
    records,
    storedResults: new StoredResults(database, tenants, keyring),
    rateLimiter: new KeyRateLimiter(database, tenants),
    keyUsage: new KeyUsage(database.client),
    signInThrottle: new SignInThrottle(database),
    skills: new Skills(),
    usage: new Usage(),
    meter: new Meter(),
    pruner: new Pruner(),
    alerts: new Alerts(),
    reliability: new Reliability(),
    embeddings: new Embeddings(),
    learning: new Learning(),
    misses: new Misses(),
    grants: new Grants(config.clientOrigins),
    runs: new Runs(),
    scheduler: new Scheduler(),
    networks,
    wallets: new Wallets(config.stripe),
    feedback: new Feedback(),
    telemetry: new Telemetry(config.telemetry),
    mailer: new Mailer(config.mail),
  };
  await core.telemetry.start(core);
  refresher.start(core);
  for (const part of runningParts(core)) part.start(core);
  return core;
}

export async function stopCore(core: Core): Promise<void> {
  core.refresher.stop();
  core.storedResults.stop();
  await Promise.all(runningParts(core).map(async (part) => part.stop()));
  await Promise.all([
    core.records.flush(),
    core.catalogs.close(),
    core.keyUsage.stop(),
    core.rateLimiter.stop(),
    core.telemetry.stop(),
  ]);
}
