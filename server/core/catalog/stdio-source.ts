import { isAbsolute } from "node:path";
import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { stdioUpstream } from "@/server/providers/mcp/mcp-upstream";
import type { UpstreamEvents } from "@/server/providers/provider";
import { admitsReference, inVariable, mentionsReference } from "@/server/providers/references/reference";
import { displayArguments, hiddenMark, secretsInArguments, secretsInEnvironment } from "../connections/program-secrets";
import { redactText } from "../redaction/redaction";
import { lineField } from "../operations/fields";

/** An MCP server that the gateway runs itself. */
export interface StdioSource {
  kind: "stdio";
  command: string;
  args: string[];
  cwd?: string;
  env: Record<string, string>;
}

// Clients' configurations hold `"PORT": 8080` too.
const processText = z
  .union([z.string(), z.int(), z.boolean()], "must be text")
  .transform(String)
  .pipe(
    z
      .string()
      .max(32_768)
      .refine((text) => !text.includes("\0"), "must not hold a NUL character"),
  );

export const stdioFields = {
  command: lineField(4096).min(1).optional().describe("For stdio, operator only: the program. No shell reads it."),
  args: z
    .array(
      processText.refine(
        (arg) => !mentionsReference(arg),
        "can't hold a secret reference, since other users of the machine can read arguments. Give it in `env`",
      ),
    )
    .max(256)
    .optional(),
  cwd: lineField(4096)
    .refine((path) => !path || isAbsolute(path), "must be an absolute path")
    .optional()
    .describe("Its working folder. The default is HOME."),
  env: z
    .record(
      z.string().regex(/^[\w.-]{1,256}$/, "must be a variable's name"),
      processText.refine(...admitsReference(inVariable)),
    )
    .optional()
    .describe("Kept sealed, and each may be a secret reference. Beside these, it gets only a minimal PATH and HOME."),
};

type StdioInput = z.output<z.ZodObject<typeof stdioFields>>;

export const stdioFieldNames = Object.keys(stdioFields) as (keyof StdioInput)[];

export const stdioDetails = {
  command: z.string().optional(),
  args: z.array(z.string()).optional().describe(`With ${hiddenMark} for what may be secret.`),
  cwd: z.string().optional(),
  env_names: z.array(z.string()).optional(),
};

export const noCredentialForProgram = () =>
  invalidArgument("auth", 'is not for the kind "stdio". Give its secrets in `env`');

/** What `input` leaves out comes from `before`. */
export function toStdioSource(input: StdioInput, before?: StdioSource): StdioSource {
  const { command = before?.command, args = before?.args ?? [], cwd = before?.cwd, env = before?.env ?? {} } = input;
  if (!command) throw invalidArgument("command", "is required: the program that runs the MCP server");
  if (input.args?.some((arg) => arg.includes(hiddenMark)))
    throw invalidArgument("args", `holds ${hiddenMark}, which stands for a hidden value. Give that, or leave args out`);
  return { kind: "stdio", command, args, cwd: cwd || undefined, env };
}

export function describeStdio({ command, args, cwd, env }: StdioSource) {
  return { command, args: displayArguments(args), cwd, env_names: Object.keys(env) };
}

export const commandLineOf = ({ command, args }: StdioSource) => [command, ...displayArguments(args)].join(" ");

export function linkToProgram(source: StdioSource, events?: UpstreamEvents) {
  const secrets = [...secretsInArguments(source.args), ...secretsInEnvironment(source.env)];
  const mask = (text: string) => redactText(text, secrets);
  return { upstream: stdioUpstream({ ...source, mask }, events), secrets };
}
