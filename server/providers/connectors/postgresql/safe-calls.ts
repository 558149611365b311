import type { Reach } from "../sql/catalog";
import { maskedUse, unsafeCall } from "../sql/refusals";
import { writeName, type Call } from "../sql/statement";

/** A function that a call might run. The server picks one by the arguments' types, so all must be safe. */
export interface Candidate {
  name: string;
  volatility: "i" | "s" | "v";
  origin: "builtin" | "extension" | "user";
  /** It could be given a table's row. */
  takesRow: boolean;
  /** It is a type's input function, which runs the checks of whatever domain it is told to make. */
  isInput: boolean;
  /** It is given a table, type or role to look up, whatever it is marked as. */
  looksUp: boolean;
}

const anyOf = (names: string) => new RegExp(`^(${names.trim().split(/\s+/).join("|")})$`);

// PostgreSQL's functions that are not immutable, yet tell no more than their arguments, the clock or chance.
const harmless = anyOf(String.raw`
  age now date date_\w+ extract time timetz timestamp timestamptz timezone overlaps make_\w+ timeofday
  (clock|statement|transaction|to)_timestamp
  to_char to_date to_number to_jsonb? row_to_json jsonb?_\w+ array_\w+ generate_series concat concat_ws format length
  quote_\w+ convert convert_from convert_to money numeric int[248] text name bpchar varchar enum_\w+ xml xpath\w*
  to_tsvector \w*to_tsquery ts_headline random random_normal gen_random_uuid uuidv[47] pg_sleep pg_sleep_for
  version current_database current_schema current_user session_user pg_typeof pg_column_size pg_collation_for`);

// Those that only report on the server, though they are marked volatile.
const reports = anyOf(String.raw`
  pg_(relation|total_relation|table|indexes|database|tablespace)_size pg_blocking_pids pg_lock_status pg_partition_\w+
  pg_is_in_recovery pg_is_wal_replay_paused pg_current_wal_\w*lsn pg_last_wal_\w+_lsn pg_last_xact_replay_timestamp
  pg_stat_get_\w+ pg_xact_commit_timestamp pg_control_\w+ pg_notification_queue_usage`);

// Marked stable, yet they read a table or run a domain's checks by a name in text, or use up a transaction id.
const neverSafe = anyOf(String.raw`\w+_to_xml\w* pg_input_\w+ txid_current pg_current_xact_id`);

// A cast to one of these looks a name up in the catalog.
const catalogTypes = anyOf("_?reg(class|collation|dictionary|namespace|oper|operator|proc|procedure|role|type)");

const forWrites = anyOf("nextval currval lastval");
const forOperators = anyOf("setval pg_cancel_backend pg_terminate_backend");
const extensionReports = anyOf("pg_stat_statements pg_stat_statements_info");
const extensionHarmless = anyOf(String.raw`unaccent uuid_generate_v[14] gen_random_uuid \w*similarity_\w*op`);

function isSafe({ name, volatility, origin, isInput, looksUp }: Candidate, { seesServer, writes }: Reach): boolean {
  // A user's function may do anything, whatever it is marked as.
  if (origin === "user" || isInput) return false;
  if (origin === "builtin" && writes && forWrites.test(name)) return true;
  if (origin === "builtin" && looksUp && !seesServer) return false;
  if (volatility === "i") return true;
  if (origin === "extension") return extensionHarmless.test(name) || (seesServer && extensionReports.test(name));
  if (neverSafe.test(name)) return false;
  if (harmless.test(name)) return true;
  return seesServer && (volatility === "s" || reports.test(name) || (writes && forOperators.test(name)));
}

export function requireSafeCall(call: Call, candidates: Candidate[], reach: Reach): void {
  const { kind, name, rowWith, isKeyword } = call;
  if (rowWith && candidates.some(({ takesRow }) => takesRow)) throw maskedUse(rowWith, "as part of a whole row");
  // A name that is no function's may be a type's, and so a cast.
  const isUnknown = kind === "function" && !isKeyword && candidates.length === 0;
  const readsCatalog = catalogTypes.test(name) && !reach.seesServer;
  if (isUnknown || readsCatalog || !candidates.every((candidate) => isSafe(candidate, reach)))
    throw unsafeCall(kind === "attribute" ? "function" : kind, writeName(call));
}
