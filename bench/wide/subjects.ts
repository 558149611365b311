import { operations, publicOperations } from "@/server/core/operations/all-operations";
import type { Operation } from "@/server/core/operations/operation";
import { trpcClient } from "@/test/support/clients";
import { inputFor } from "@/test/support/operation-inputs";
import type { Sender } from "@/test/support/operation-senders";
import { cases, commonFields, leftOut } from "./cases";
import { runCommand } from "./command";
import { loadPage, pagePaths, thingsInPaths } from "./pages";
import type { Fields, Stage } from "./stage";

/** One request, with all that it needs in place. */
export interface Attempt {
  send(): Promise<unknown>;
  tidy?(answer: unknown): unknown;
}

/** What is timed. */
export interface Subject {
  name: string;
  isWrite: boolean;
  /** By interface, how to ready an attempt. */
  ways(stage: Stage): [string, () => Promise<Attempt>][];
}

type Called = Pick<Operation, "name" | "input"> & { describesFailures?: true };

async function ready(stage: Stage, operation: Called, isWrite: boolean, send: Sender): Promise<Attempt> {
  const { isOnNew, input: particular, tidy } = cases[operation.name] ?? {};
  const things = { ...(isWrite ? stage.newThings() : stage.standingThings), ...(!isOnNew && stage.drawThings()) };
  const plain = commonFields(await inputFor(stage.surroundings, operation, things));
  const thing = (name: string) => things[name]?.() as Promise<string>;
  const input = { ...plain, ...(await particular?.({ ...stage, thing }, plain)) };
  return {
    async send() {
      const answer = (await send(input)) as { error?: { code: string; message: string }; status?: string };
      const isDescribed = operation.describesFailures && answer.status;
      if (answer.error && !isDescribed) throw new Error(`${answer.error.code}: ${answer.error.message}`);
      return answer;
    },
    tidy: (answer) => tidy?.(stage, { ...input, ...(answer as Fields) }),
  };
}

function subjectOf(operation: Called, isWrite: boolean, senders: (stage: Stage) => [string, Sender][]): Subject {
  const ways: Subject["ways"] = (stage) =>
    senders(stage).map(([way, send]) => [way, () => ready(stage, operation, isWrite, send)]);
  return { name: operation.name, isWrite, ways };
}

function subjectsOf(operation: Operation): Subject[] {
  const isWrite = !operation.annotations.readOnlyHint;
  const byOwner = subjectOf(operation, isWrite, (stage) => {
    const command: Sender = (input) => runCommand(stage, operation, input);
    return [...stage.asOwner(operation), ...(operation.route ? [["command", command] as [string, Sender]] : [])];
  });
  if (!cases[operation.name]?.changesRights) return [byOwner];
  const byAdmin = subjectOf(operation, isWrite, (stage) => stage.asAdmin(operation));
  return [byOwner, { ...byAdmin, name: `${operation.name}, by an admin` }];
}

const publicSubjects = publicOperations.map((operation) =>
  subjectOf(operation, !operation.readOnly, ({ url }) => [
    ["dashboard", (input) => trpcClient(url)[operation.readOnly ? "query" : "mutate"](operation.name, input)],
  ]),
);

async function readyPage(stage: Stage, path: string): Promise<Attempt> {
  const [, before = "", parameter] = /(\w+)\/(\[\w+\])/.exec(path) ?? [];
  const thing = { ...stage.standingThings, ...stage.drawThings() }[thingsInPaths[before] ?? ""];
  if (parameter && !thing) throw new Error(`Nothing is known to put for ${parameter}.`);
  const address = stage.url + (parameter ? path.replace(parameter, (await thing?.()) as string) : path);
  return { send: () => loadPage(address, stage.cookie) };
}

const pageSubjects = pagePaths.map((path): Subject => {
  return { name: path, isWrite: false, ways: (stage) => [["page", () => readyPage(stage, path)]] };
});

/** Writes come last, since what they leave behind makes the small instance less small. */
export const subjects = [...pageSubjects, ...operations.flatMap(subjectsOf), ...publicSubjects]
  .filter(({ name }) => !(name in leftOut))
  .sort((a, b) => Number(a.isWrite) - Number(b.isWrite));
