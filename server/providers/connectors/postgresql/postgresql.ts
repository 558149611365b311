import { Access } from "../sql/access";
import { endpointOf, requireUser, tlsWarnings } from "../sql/endpoint";
import { Pool } from "../sql/pool";
import { sqlConnector } from "../sql/sql-connector";
import { explainPostgres } from "./failures";
import { connectPostgres } from "./link";
import { postgresDialect, PostgresSession } from "./session";

const options = ["options", "schema", "application_name", "channel_binding"];
// These tune another client's pool. Each call here has a deadline of its own.
const needlessOptions = ["connect_timeout", "pgbouncer", "connection_limit", "pool_timeout"];

export const connector = sqlConnector({
  title: "PostgreSQL",
  placeholders: "$1, $2 and so on",
  dialect: postgresDialect,
  explain: explainPostgres,
  open(site) {
    const endpoint = requireUser(endpointOf(site, [...options, ...needlessOptions]));
    const access = new Access(site.policy);
    const connect = async (timeoutMs: number) =>
      new PostgresSession(await connectPostgres(endpoint, site, timeoutMs), site, access);
    return { access, warnings: tlsWarnings(endpoint), pool: new Pool(connect) };
  },
});
