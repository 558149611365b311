import { parseArgs } from "node:util";
import { z } from "zod";
import { ScriptError } from "@/scripts/lib/script-error";
import { shapeNames } from "./results/shapes";
import { halves } from "./retrieval/sets";
import { targetNames } from "./targets/target";

const openApiParts = ["stalls", "growth", "rate"] as const;

const suiteSubjects = {
  calls: "The call path, beside other gateways",
  openapi: "Imports: how they scale, how long they hold up other callers, and their tools' speed",
  results: "How long results of 10 MB hold up other callers, beside mcp-proxy",
  analytics: "Usage queries and log pages",
  skills: "Many skills, and large ones",
  "skill-files": "Import, download and grep of skills of up to 99 MB",
  retrieval: "How well search_tools ranks labelled sets, beside BM25",
  search: "search_tools in 13,000 tools beside a plain call, its stalls and its memory",
  meaning: "The same with embeddings",
  "tool-list": "The tokens of the gateway's own tools, and the time to connect",
  cli: "The toolgate command, against starting Node alone",
  configuration: "Export and apply of a large organization",
  workflows: "A ten-step run beside ten calls",
  schedules: "Calls while 1,000 schedules fire",
  databases: "A small query beside its driver, and the memory of one over ten million rows",
  maintenance: "The time and memory of a backup, a restore and the move to PostgreSQL",
  wide: "Every operation over each interface, and every page, on a small instance and a large one",
  soak: "Memory under a long mixed load on the large instance",
  replicas: "What a call and a record cost on PostgreSQL, with one replica and two",
  networks: "A call through a data-plane agent, beside a direct one",
};

export const usage = `Usage: npm run bench -- [flags]

  --suite NAME       What to measure (calls):
${Object.entries(suiteSubjects)
  .map(([name, subject]) => `      ${name.padEnd(15)}${subject}`)
  .join("\n")}
  --records N        For analytics and maintenance: how many calls the log holds (1000000)
  --folder FOLDER    For analytics, wide and soak: keeps the generated databases there, and reuses them.
                     For retrieval: has a subfolder for each labelled set
  --only PATTERN     For wide: the operations and pages whose names match (all)
  --seed N           For wide and soak: draws other inputs (1)
  --minutes N        For soak: how long (20)
  --rate N           For soak: requests a second (100)
  --megabytes N      For soak: the largest result (2)
  --half NAME        For retrieval: held-out (the default), tuning or both
  --postgres URL     For analytics and maintenance: a server on which it may create databases
  --shapes a,b       For results: any of ${shapeNames.join(", ")} (all)
  --interval N       For results: seconds from one large result to the next (2)
  --parts a,b        For openapi: any of ${openApiParts.join(", ")} (all)
  --document FILE    For openapi: the description to import, JSON or YAML, maybe gzipped (a generated one)
  --operations N     For openapi: the size of the generated one, which is also imported ten times as large (1000)
  --targets a,b      Any of ${targetNames.join(", ")}
                     (all but the last two). The upstream is always measured
  --warmup N         Seconds of load on each target before the first round (8)
  --rounds N         Rounds, in each of which the targets take turns (3)
  --seconds N        Length of one measurement (8). A round has two a target: rate and latency
  --connections N    Connections for the rate (32)
  --profile FOLDER   Write Toolgate's CPU profiles there. Profiling lowers its figures`;

const listOf = <Name extends string>(names: readonly Name[]) =>
  z
    .string()
    .transform((list) => list.split(","))
    .pipe(z.array(z.enum(names)));

const flags = z.object({
  suite: z.enum(Object.keys(suiteSubjects) as (keyof typeof suiteSubjects)[]).default("calls"),
  half: z.enum(halves).default("held-out"),
  records: z.coerce.number().int().min(1000).default(1_000_000),
  folder: z.string().optional(),
  only: z
    .string()
    .transform((pattern) => new RegExp(pattern))
    .optional(),
  seed: z.coerce.number().int().default(1),
  minutes: z.coerce.number().min(1).max(1440).default(20),
  rate: z.coerce.number().min(1).max(5000).default(100),
  megabytes: z.coerce.number().min(0.1).max(40).default(2),
  postgres: z.string().optional(),
  document: z.string().optional(),
  operations: z.coerce.number().int().min(1).max(2000).default(1000),
  parts: listOf(openApiParts).default([...openApiParts]),
  shapes: listOf(shapeNames).default(shapeNames),
  interval: z.coerce.number().min(0.1).max(60).default(2),
  targets: listOf(targetNames).default(targetNames.slice(0, -2)),
  warmup: z.coerce.number().min(0).max(600).default(8),
  rounds: z.coerce.number().int().min(1).max(100).default(3),
  seconds: z.coerce.number().min(0.1).max(600).default(8),
  connections: z.coerce.number().int().min(1).max(1000).default(32),
  profile: z.string().optional(),
});

export type Options = z.infer<typeof flags>;

export function parseOptions(args: string[]): Options {
  const options = Object.fromEntries(flags.keyof().options.map((name) => [name, { type: "string" as const }]));
  try {
    return flags.parse(parseArgs({ args, options }).values);
  } catch (error) {
    const fault = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new ScriptError(`${fault}\n\n${usage}`);
  }
}
