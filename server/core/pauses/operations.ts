import { z } from "zod";
import { idField, lineField } from "../operations/fields";
import { defineOperation, overwrites } from "../operations/operation";
import { pause, resume } from "./change-pause";
import { listPauses, listPauseTargets } from "./list-pauses";

const reason = lineField(300).optional().describe("Told to each caller that it stops.");

// Anyone may pause what is their own; each of these checks the action for someone else's.
const resumes = {
  output: z.object({ paused: z.boolean() }),
  scope: "admin",
  action: null,
  annotations: overwrites,
} as const;

const pauses = {
  ...resumes,
  output: resumes.output.extend({ voided_count: z.int().describe("Pending confirmations and approvals.") }),
};

const stops = "Its calls in flight are cancelled, and its pending confirmations and approvals are voided.";

export const pauseOperations = [
  listPauses,
  listPauseTargets,
  defineOperation({
    name: "pause_key",
    description: `Stop an API key until it is resumed. ${stops}`,
    route: "POST /keys/{key_id}/pause",
    input: z.strictObject({ key_id: idField, reason }),
    ...pauses,
    run: (context, input) => pause(context, "key", input.key_id, input.reason),
  }),
  defineOperation({
    name: "resume_key",
    description: "Let a paused key work again.",
    route: "POST /keys/{key_id}/resume",
    input: z.strictObject({ key_id: idField }),
    ...resumes,
    run: (context, input) => resume(context, "key", input.key_id),
  }),
  defineOperation({
    name: "pause_agent",
    description: `Stop an agent, with all of its keys, until it is resumed. ${stops}`,
    route: "POST /agents/{user_id}/pause",
    input: z.strictObject({ user_id: idField, reason }),
    ...pauses,
    run: (context, input) => pause(context, "agent", input.user_id, input.reason),
  }),
  defineOperation({
    name: "resume_agent",
    description: "Let a paused agent work again, with the keys that it has.",
    route: "POST /agents/{user_id}/resume",
    input: z.strictObject({ user_id: idField }),
    ...resumes,
    run: (context, input) => resume(context, "agent", input.user_id),
  }),
  defineOperation({
    name: "pause_connection",
    description: `Stop every call through a connection until it is resumed. ${stops}`,
    route: "POST /connections/{connection_id}/pause",
    input: z.strictObject({ connection_id: idField, reason }),
    ...pauses,
    run: (context, input) => pause(context, "connection", input.connection_id, input.reason),
  }),
  defineOperation({
    name: "resume_connection",
    description: "Let a paused connection be used again.",
    route: "POST /connections/{connection_id}/resume",
    input: z.strictObject({ connection_id: idField }),
    ...resumes,
    run: (context, input) => resume(context, "connection", input.connection_id),
  }),
  defineOperation({
    name: "pause_writes",
    description:
      "Stop every tool that writes, for everyone in the organization, until resumed. Reads and management go on. " +
      "Writes in flight are cancelled, and their pending confirmations and approvals are voided.",
    route: "POST /writes/pause",
    input: z.strictObject({ reason }),
    ...pauses,
    action: "pauses:Manage",
    run: (context, input) => pause(context, "writes", context.caller.organization.id, input.reason),
  }),
  defineOperation({
    name: "resume_writes",
    description: "Let the organization's tools write again.",
    route: "POST /writes/resume",
    input: z.strictObject({}),
    ...resumes,
    action: "pauses:Manage",
    run: (context) => resume(context, "writes", context.caller.organization.id),
  }),
] as const;
