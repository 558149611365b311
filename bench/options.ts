import { parseArgs } from "node:util";
import { z } from "zod";
import { ScriptError } from "@/scripts/lib/script-error";
import { targetNames } from "./targets/target";

export const usage = `Usage: npm run bench -- [flags]

  --targets a,b      Any of ${targetNames.join(", ")}
                     (all but the last). The upstream is always measured
  --warmup N         Seconds of load on each target before the first round (8)
  --rounds N         Rounds, in each of which the targets take turns (3)
  --seconds N        Length of one measurement (8). A round has two a target: rate and latency
  --connections N    Connections for the rate (32)
  --profile FOLDER   Write Toolgate's CPU profiles there. Profiling lowers its figures`;

const flags = z.object({
  targets: z
    .string()
    .transform((list) => list.split(","))
    .pipe(z.array(z.enum(targetNames)))
    .default(targetNames.slice(0, -1)),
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
