import { Access } from "../sql/access";
import { endpointOf, requireUser, tlsWarnings } from "../sql/endpoint";
import { Pool } from "../sql/pool";
import { sqlConnector } from "../sql/sql-connector";
import { explainMysql } from "./failures";
import { connectMysql, prepareServer } from "./link";
import { mysqlDialect, MysqlSession } from "./session";

// These tune another client. Here the text is always UTF-8, and each call has a deadline of its own.
const needlessOptions = ["charset", "connect_timeout", "connection_limit", "pool_timeout"];
const killMs = 5000;

export const connector = sqlConnector({
  title: "MySQL",
  placeholders: "each ?, in order",
  dialect: mysqlDialect,
  explain: explainMysql,
  open(site) {
    const endpoint = requireUser(endpointOf(site, ["allowpublickeyretrieval", ...needlessOptions]));
    const access = new Access(site.policy);
    async function connect(timeoutMs: number) {
      const connection = await connectMysql(endpoint, site, timeoutMs);
      const server = await prepareServer(connection).catch((error: unknown) => {
        connection.destroy();
        throw error;
      });
      return new MysqlSession(connection, server, () => connectMysql(endpoint, site, killMs), access);
    }
    return { access, warnings: tlsWarnings(endpoint), pool: new Pool(connect) };
  },
});
