import type { IncomingMessage } from "node:http";
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { Option, type Command } from "commander";
import { parse } from "content-disposition";
import type { JsonObject } from "@/server/platform/json";
import { exitCodes, Failure } from "../failure";
import { gatewayOf, type Gateway, type SentFile } from "../gateway/gateway";
import { note, printJson } from "../output/print";
import { withProgress } from "../output/progress";
import { requireWritable, saveFile } from "../output/save-file";
import { show } from "../output/show";
import { readBytes } from "../read-source";
import { wantsJson } from "../shared-options";
import { addFlags, dashed } from "./flags";
import type { ManifestEntry } from "./manifest";
import { formsOf, valueOf, type Schema } from "./values";

const progressIntervalMs = 1000;

/** The parameters of an operation's route are its arguments, and its other inputs are flags. */
export function defineOperationCommand(command: Command, operation: ManifestEntry): void {
  const { properties = {} } = operation.input as Schema;
  const inPath = operation.path.match(/(?<=\{)\w+/g) ?? [];
  const scope = operation.scope ? ` Needs the scope ${operation.scope}.` : "";
  command.description(`${operation.description}\n\n${operation.method} /api/v1${operation.path}.${scope}`);
  // Optional to the parser, since a flag or --input can hold them too.
  for (const name of inPath) command.argument(`[${dashed(name)}]`, properties[name]?.description);
  if (operation.takesFile) command.argument("[file]", `${operation.takesFile.join(" or ")}. - is stdin`);
  command.usage([...command.registeredArguments.map((one) => `<${one.name()}>`), "[options]"].join(" "));
  const readInput = addFlags(command, operation, [...inPath, "progress_id"]);
  if (operation.givesFile)
    command.option(
      "-o, --output <path>",
      "Where to save the file. Else a pipe gets it, or it is saved by its own name",
    );
  // Whoever means the service's or the webhook's address must not send their key there.
  if (["update_service", "update_webhook"].includes(operation.name)) {
    command.addOption(new Option("--url <address>").hideHelp()).on("option:url", () => {
      const message = `${command.name()} can't change an address. To name the gateway, put --url before the command.`;
      throw new Failure("INVALID_ARGUMENTS", message);
    });
  }
  command.option("--schema", "Print the input's JSON Schema, and send nothing");

  command.action(async () => {
    const { schema, output } = command.opts<{ schema?: true; output?: string }>();
    if (schema) return printJson(operation.input);
    const words = [...command.args];
    const path = operation.takesFile && words.pop();
    const positionals = words.map((word, at) => [inPath[at], valueOf(word, formsOf(properties[inPath[at] ?? ""]))]);
    const input = await readInput(Object.fromEntries(positionals) as JsonObject);
    const missing = inPath.find((name) => input[name] === undefined) ?? (operation.takesFile && !path && "file");
    if (missing) {
      const usage = `Usage: toolgate ${command.name()} ${command.usage()}`;
      throw new Failure("INVALID_ARGUMENTS", `<${dashed(missing)}> is missing.`).advise(usage);
    }
    const file = path ? await readUpload(path, operation) : undefined;
    if (output) requireWritable(output);
    const gateway = gatewayOf(command);
    const response = await request(gateway, operation, input, file);
    if (operation.givesFile) return saveDownload(command, gateway, response, output);
    const body = await gateway.readJson(response);
    // A batch is answered as a success, whatever became of its calls.
    if (operation.name === "batch_execute_tools" && body.failed) process.exitCode = exitCodes.failed;
    if (typeof body.csv === "string" && !wantsJson(command)) return saveFile("-", [Buffer.from(body.csv)]);
    show(command, body);
  });
}

async function readUpload(path: string, { takesFile = [] }: ManifestEntry): Promise<SentFile> {
  const bytes = await readBytes(path);
  const isZip = bytes.toString("latin1", 0, 2) === "PK";
  const mediaType = takesFile.find((type) => type.includes("zip") === isZip) ?? takesFile[0] ?? "";
  return { mediaType, bytes };
}

function request(gateway: Gateway, { name, input: schema }: ManifestEntry, input: JsonObject, file?: SentFile) {
  return withProgress("Waiting for the gateway", async (relabel) => {
    const isImport = name !== "get_import_progress" && schema.properties?.progress_id;
    if (!isImport || !process.stderr.isTTY) return gateway.open(name, input, file);
    const progress_id = typeof input.progress_id === "string" ? input.progress_id : crypto.randomUUID();
    const timer = setInterval(() => {
      gateway.run("get_import_progress", { progress_id }).then(
        ({ stage, done, total }) => {
          if (stage !== "unknown") relabel(`Importing: ${stage}${total ? ` ${done ?? 0} of ${total}` : ""}`);
        },
        // The import's own answer tells of any failure.
        () => clearInterval(timer),
      );
    }, progressIntervalMs);
    return gateway.open(name, { ...input, progress_id }, file).finally(() => clearInterval(timer));
  });
}

async function saveDownload(command: Command, gateway: Gateway, response: IncomingMessage, output?: string) {
  let bytes = 0;
  async function* content(): AsyncGenerator<Buffer> {
    try {
      for await (const chunk of response as AsyncIterable<Buffer>) {
        bytes += chunk.length;
        yield chunk;
      }
    } catch (error) {
      throw response.errored ? gateway.brokeOff(error) : error;
    }
  }
  try {
    const path = output ?? (process.stdout.isTTY ? freeNameOf(response) : "-");
    const save = () => saveFile(path, content());
    await (path === "-" ? save() : withProgress(`Saving ${path}`, save));
    if (path === "-") return;
    if (wantsJson(command)) printJson({ path, bytes });
    else note(`Saved ${path} (${bytes} bytes).`);
  } finally {
    response.destroy();
  }
}

function freeNameOf({ headers }: IncomingMessage): string {
  const offered = parse(headers["content-disposition"] ?? "attachment").parameters.filename ?? "";
  const name = basename(offered).replace(/^[.-]+/, "") || "download";
  if (existsSync(name)) throw new Failure("CONFLICT", `${name} exists. To replace it or choose a name, add --output.`);
  return name;
}
