import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { commonShape, type Client } from "@/server/core/clients/clients";
import { plainHttpWarning, whyUnreachable } from "@/server/core/clients/reach";
import {
  apiKeyVariable,
  entryCommandOf,
  entryText,
  mcpAddressOf,
  serverEntry,
  type Connection,
  type Shape,
} from "@/server/core/clients/server-entry";
import { userFileParts } from "@/server/core/clients/user-file";
import { messageOf, systemCodeOf } from "@/server/platform/errors";
import { projectRoot } from "@/server/platform/project-root";
import { Failure } from "../failure";
import { keyFromEnvironment } from "../gateway/gateway";
import { findSignIn } from "../gateway/sign-ins";
import { createClientFile, readClientFile, replaceClientFile } from "./client-file";
import { BrokenFile } from "./file-format";
import { putEntry, type Put } from "./put-entry";

export interface ConnectOptions {
  scope: "user" | "project";
  name: string;
  file?: string;
  stdio?: true;
  keyEnv?: string;
  withKey?: true;
  force?: true;
  dryRun?: true;
}

/** What `--json` prints. It never holds a key. */
export interface Report {
  client: string;
  name: string;
  url: string;
  outcome: "added" | "updated" | "unchanged" | "manual";
  dry_run: boolean;
  file?: string;
  configuration?: string;
  warnings: string[];
  next_steps: string[];
}

type Address = Pick<Connection, "gatewayUrl" | "search">;

const invalid = (message: string) => new Failure("INVALID_ARGUMENTS", message);

/** Needs only the gateway's address, and sends it nothing. */
export async function connectClient(client: Client, address: Address, options: ConnectOptions): Promise<Report> {
  const { name, dryRun = false } = options;
  const url = mcpAddressOf(address.gatewayUrl, address.search);
  const facts = { client: client.id, name, url, dry_run: dryRun };
  if (client.isHosted)
    return { ...facts, outcome: "manual", warnings: [], next_steps: hostedSteps(client, url, options) };

  const shape: Shape = client.file ?? commonShape;
  const connection = connectionFor(client, shape, address, options);
  const shown = { ...connection, key: connection.key && "YOUR_KEY" };
  const configuration = entryCommandOf(client, name, shown) ?? entryText(shape, name, serverEntry(shape, shown));
  const warnings = [plainHttpWarning(address.gatewayUrl) ?? []].flat();
  const next_steps = [nextStep(client, connection, name)];
  const file = fileFor(client, options);
  if (!file) return { ...facts, outcome: "manual", configuration, warnings, next_steps };

  const { put, isNewFile } = await write(file, shape, connection, options);
  if (put.outcome === "updated" && put.previousAddress) warnings.push(`Its address was ${put.previousAddress}.`);
  if (put.outcome === "unchanged" && put.keptFields.length > 0) {
    warnings.push(`The entry keeps its own ${listed(put.keptFields)}. With --force it would not.`);
  }
  if (isNewFile && !options.file && client.note) warnings.push(`${client.note} Name that one with --file.`);
  if (connection.key && options.scope === "project") warnings.push("The key is in the file, so don't commit it.");
  else if (connection.key && !isNewFile && process.platform !== "win32" && (await stat(file)).mode & 0o044) {
    warnings.push("Other users may be able to read the key in that file. `chmod 600` makes it yours alone.");
  }
  return { ...facts, outcome: put.outcome, file, configuration, warnings, next_steps };
}

function hostedSteps(client: Client, url: string, options: ConnectOptions): string[] {
  const { name, file, stdio, keyEnv, withKey, scope } = options;
  if (file || stdio || keyEnv || withKey || scope === "project") {
    throw invalid(`${client.name} has no file and takes no key. Leave out the options for those.`);
  }
  const obstacle = whyUnreachable(client, url);
  if (obstacle) throw invalid(obstacle);
  const link = client.installLink?.(name, url);
  return [client.steps ?? [], link ? `Or open ${link}` : [], client.signIn(name)].flat();
}

function connectionFor(client: Client, shape: Shape, address: Address, options: ConnectOptions): Connection {
  const { withKey, keyEnv, stdio, scope } = options;
  // Never the key of `toolgate login`, which may manage the organization and ends with `logout`.
  const key = withKey && keyFromEnvironment();
  if (withKey && !key) throw invalid(`--with-key writes the key in ${apiKeyVariable}, which is not set.`);
  if (keyEnv && !shape.remote) {
    throw invalid(`${client.name} passes on no variables. Leave out --key-env and run \`toolgate login\`.`);
  }
  // A desktop app doesn't see the shell's PATH. A project's file is read on other machines too.
  const program: Connection["program"] =
    scope === "user" ? [process.execPath, join(projectRoot, "bin", "toolgate.js")] : undefined;
  return { ...address, key, keyVariable: keyEnv, overStdio: stdio ?? !shape.remote, program };
}

function fileFor({ name, file, entryCommand }: Client, options: ConnectOptions): string | undefined {
  if (entryCommand && (options.file !== undefined || options.scope === "project"))
    throw invalid(
      `${name} writes its own file, with \`${entryCommand.words}\`. Leave out --file and the project scope.`,
    );
  if (options.file !== undefined) return resolve(options.file);
  if (!file) return undefined;
  const { platform, env } = process;
  if (options.scope === "user") return resolve(...userFileParts(file.user, { platform, env, home: homedir() }));
  if (!file.project) throw invalid(`${name} has no file for one project. Leave out the project scope.`);
  return resolve(file.project);
}

function nextStep(client: Client, { gatewayUrl, key, keyVariable, overStdio }: Connection, name: string): string {
  if (keyVariable) return `Set ${keyVariable} to a key, then restart the client.`;
  if (key || (overStdio && findSignIn(gatewayUrl))) return "Restart the client.";
  return overStdio ? `Run \`toolgate login --url ${gatewayUrl}\`, then restart the client.` : client.signIn(name);
}

const listed = (fields: string[]) => fields.map((field) => `\`${field}\``).join(", ");

async function write(file: string, shape: Shape, connection: Connection, options: ConnectOptions) {
  const { name, force, dryRun, scope } = options;
  let put: Put;
  let before: string | undefined;
  try {
    before = await readClientFile(file);
    put = putEntry(before ?? "", shape, { name, force, entry: serverEntry(shape, connection) });
    if ("text" in put && !dryRun) {
      const isPrivate = scope === "user" || connection.key !== undefined;
      await (before === undefined ? createClientFile(file, put.text, isPrivate) : replaceClientFile(file, put.text));
    }
  } catch (error) {
    if (error instanceof BrokenFile) {
      const { message, line } = error;
      const where = line ? `${file}, line ${line},` : file;
      throw new Failure("FAILED", `${where} ${message}. Nothing was changed. Correct it and try again.`, {
        file,
        line,
      });
    }
    if (!systemCodeOf(error)) throw error;
    throw new Failure("FAILED", `${file} can't be updated (${messageOf(error)}). Nothing was changed.`, { file });
  }
  if (put.outcome === "conflict") {
    throw new Failure(
      "CONFLICT",
      `${file} has another \`${name}\` entry, which would lose its ${listed(put.lostFields)}. Nothing was changed. ` +
        "Replace it with --force, or keep both with --name.",
      { file, fields: put.lostFields },
    );
  }
  return { put, isNewFile: before === undefined };
}
