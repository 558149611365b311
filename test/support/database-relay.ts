import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

interface Link {
  ends: [Socket, Socket];
  isListening: boolean;
}

/** Stands between a gateway and its PostgreSQL, and can go silent as a lost route does: no data, and no close either. */
export async function startDatabaseRelay(databaseUrl: string) {
  const { hostname, port } = new URL(databaseUrl);
  const links = new Set<Link>();
  let isHanging = false;
  const silence = ({ ends }: Link) => ends.forEach((end) => end.unpipe().pause());

  const server = createServer((client) => {
    const database = connect(Number(port), hostname);
    const link: Link = { ends: [client, database], isListening: false };
    links.add(link);
    for (const end of link.ends) end.on("error", () => undefined).setNoDelay(true);
    client.on("data", (chunk) => (link.isListening ||= chunk.includes("LISTEN ")));
    client.pipe(database).pipe(client);
    if (isHanging) silence(link);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: Object.assign(new URL(databaseUrl), { hostname: "127.0.0.1", port: (server.address() as AddressInfo).port })
      .href,
    /** Those that are open now stay silent for good. New ones work. */
    silence(which: "channel" | "others" | "all") {
      for (const link of links) if (which === "all" || link.isListening === (which === "channel")) silence(link);
    },
    /** New connections are silent too, until the answer is called. */
    hang() {
      isHanging = true;
      links.forEach(silence);
      return () => void (isHanging = false);
    },
    stop() {
      server.close();
      for (const { ends } of links) ends.forEach((end) => end.destroy());
    },
  };
}
