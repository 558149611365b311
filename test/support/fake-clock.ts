import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

// Runs before the server's own code. Timers keep their real pace; only the date moves.
const preload = (offsetFile: string) => `
import { readFileSync } from "node:fs";
const RealDate = Date;
let [offset, readAt] = [0, 0];
function now() {
  const real = RealDate.now();
  if (real !== readAt) [offset, readAt] = [Number(readFileSync(${JSON.stringify(offsetFile)}, "utf8")), real];
  return real + offset;
}
globalThis.Date = new Proxy(RealDate, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
  get: (target, name) => (name === "now" ? now : Reflect.get(target, name)),
});
`;

/** A clock for the servers that are started with `env`. It runs on from wherever it is set. */
export function createFakeClock(start: string) {
  const folder = mkdtempSync(join(tmpdir(), "toolgate-clock-"));
  const [offsetFile, script] = [join(folder, "offset"), join(folder, "preload.mjs")];
  function set(time: string): void {
    writeFileSync(`${offsetFile}.new`, String(Date.parse(time) - Date.now()));
    renameSync(`${offsetFile}.new`, offsetFile);
  }
  set(start);
  writeFileSync(script, preload(offsetFile));
  return {
    env: { NODE_OPTIONS: `--import=${pathToFileURL(script).href}` },
    set,
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
