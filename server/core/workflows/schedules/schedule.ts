import type { Keyring } from "@/server/platform/crypto/keyring";
import type { WorkflowSchedule } from "@/server/platform/database/generated/sqlite/client";
import { parseJson, stringifyJson, type JsonObject } from "@/server/platform/json";

export type Schedule = WorkflowSchedule;

/** `edited` waits for its author to accept. The others wait for someone to take the schedule over. */
export const halts = ["edited", "rights_ended", "author_left"] as const;
export type Halt = (typeof halts)[number];

export const outcomes = ["started", "skipped", "failed"] as const;
export type Outcome = (typeof outcomes)[number];

export const halted = (halt: Halt, haltMessage: string) => ({ halt, haltMessage, nextRunAt: null, consented: false });

const bindingOf = (workflowId: string) => `schedule inputs ${workflowId}`;

export const sealInputs = (keyring: Keyring, workflowId: string, inputs: JsonObject) =>
  keyring.seal(stringifyJson(inputs), bindingOf(workflowId));

export const openInputs = (keyring: Keyring, { workflowId, sealedInputs }: Schedule) =>
  sealedInputs ? (parseJson(keyring.open(sealedInputs, bindingOf(workflowId)), Infinity) as JsonObject) : {};
