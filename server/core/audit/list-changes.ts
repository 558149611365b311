import { z } from "zod";
import { parseJson, type JsonObject } from "@/server/platform/json";
import { nameSubjects } from "../access/subjects";
import { idField, jsonObjectField, pageFields, pageSummary, summarizePage, timeField } from "../operations/fields";
import { defineOperation, reads } from "../operations/operation";
import { changeTypes } from "./change";

const text = z.string().nullable();
const toDate = (time: string | undefined) => (time ? new Date(time) : undefined);
const toState = (json: string | null) => (json === null ? null : (parseJson(json, Infinity) as JsonObject));

export const listChanges = defineOperation({
  name: "list_changes",
  description: "The history of management changes and sign-ins, newest first, each with who, before and after.",
  route: "GET /changes",
  input: z.strictObject({
    type: z.enum(changeTypes).optional(),
    author_id: idField.optional(),
    subject_id: idField.optional().describe("The member or group that it concerns."),
    start_time: timeField.optional(),
    end_time: timeField.optional(),
    up_to_revision: z
      .int32()
      .min(0)
      .optional()
      .describe("`revision` of the first page, so that later pages hold still."),
    ...pageFields(50, 200),
  }),
  output: z.object({
    changes: z.array(
      z.object({
        change_id: z.string(),
        timestamp: z.string(),
        operation: z.string(),
        type: z.enum(changeTypes),
        author_id: text.describe(
          "Null for the identity provider, for an operator who is no member, and for a failed sign-in.",
        ),
        author_name: text,
        key_id: text,
        source_address: text,
        subject_id: text,
        subject_name: text,
        target_id: text,
        before: jsonObjectField.nullable(),
        after: jsonObjectField.nullable(),
      }),
    ),
    revision: z.int(),
    ...pageSummary,
  }),
  scope: "admin",
  action: "audit:Read",
  annotations: reads,
  async run({ caller, rows }, input) {
    const revision =
      input.up_to_revision ??
      (await rows.organization.findUniqueOrThrow({ where: { id: caller.organization.id } })).revision;
    const where = {
      ...{ type: input.type, authorId: input.author_id },
      // Joining or leaving a group is recorded under the member, and concerns the group too.
      OR: input.subject_id
        ? [{ subjectId: input.subject_id }, { type: "group_member", targetId: input.subject_id }]
        : undefined,
      revision: { lte: revision },
      createdAt: { gte: toDate(input.start_time), lt: toDate(input.end_time) },
    };
    const found = await rows.changeRecord.findMany({
      where,
      orderBy: [{ revision: "desc" }, { position: "desc" }],
      skip: input.offset,
      take: input.limit,
    });
    const names = await nameSubjects(
      rows,
      caller,
      found.flatMap(({ authorId, subjectId }) => [authorId ?? "", subjectId ?? ""]),
    );
    const nameOf = (id: string | null) => names.get(id ?? "")?.subject_name ?? null;
    const changes = found.map((row) => ({
      change_id: row.id,
      timestamp: row.createdAt.toISOString(),
      operation: row.operation,
      type: row.type as (typeof changeTypes)[number],
      author_id: row.authorId,
      author_name: nameOf(row.authorId),
      key_id: row.keyId,
      source_address: row.sourceAddress,
      subject_id: row.subjectId,
      subject_name: nameOf(row.subjectId),
      target_id: row.targetId,
      before: toState(row.before),
      after: toState(row.after),
    }));
    return { changes, revision, ...summarizePage(await rows.changeRecord.count({ where }), input) };
  },
});
