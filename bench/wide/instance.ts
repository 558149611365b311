import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { inProject } from "@/scripts/lib/project";
import { signIn } from "@/test/support/clients";
import { governedEcho } from "../targets/toolgate";
import { copyOf, type KeptInstance } from "./kept-instances";

/** In bytes. */
export interface Memory {
  rss: number;
  heap: number;
  workerHeaps: number[];
}

function connectProbe(path: string) {
  const socket = connect(path).unref();
  const ask = async <Answer>(what: string) => {
    socket.write(`${what}\n`);
    return JSON.parse(String((await once(socket, "data"))[0])) as Answer;
  };
  return { readCpuMs: () => ask<number>("cpu"), readMemory: () => ask<Memory>("memory") };
}

/** A running copy of a kept instance, with its operator signed in, and the upstream as the service `up`. */
export async function startInstance(kept: KeptInstance, upstreamUrl: URL, profileFolder?: string) {
  const [site, { population }] = [copyOf(kept), kept];
  const socket = (site.env.BENCH_PROBE_SOCKET = join(tmpdir(), `toolgate-probe-${randomUUID()}`));
  const profiling = profileFolder ? ["--cpu-prof", `--cpu-prof-dir=${resolve(profileFolder, kept.name)}`] : [];
  await site.start([...profiling, "--require", inProject("bench", "wide", "probe.cjs")]);
  const service = { name: "up", kind: "mcp", url: upstreamUrl.href, default_access: "everyone" };
  await site.post("/services", { ...service, allow_private_network: true });
  // The name that the gateway knows itself by, which OAuth compares.
  const url = site.origin.replace("127.0.0.1", "localhost");
  return {
    ...{ site, population, url, ...connectProbe(socket) },
    cookie: await signIn(url, site.login),
    echo: governedEcho("up_echo"),
    endpointOf: (apiKey: string) => ({ url: new URL("/mcp", url), headers: { authorization: `Bearer ${apiKey}` } }),
  };
}

export type Instance = Awaited<ReturnType<typeof startInstance>>;
