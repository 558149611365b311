// Preloaded into a process that stands behind a proxy: as on many such networks, no outside name resolves.
import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";

const { lookup } = dns;
dns.lookup = (hostname, ...rest) =>
  /^(localhost|127\.0\.0\.1)$/.test(hostname)
    ? lookup(hostname, ...rest)
    : process.nextTick(rest.at(-1), Object.assign(new Error(`${hostname} does not resolve`), { code: "ENOTFOUND" }));
syncBuiltinESMExports();
