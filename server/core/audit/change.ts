import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import { insertRows } from "@/server/platform/database/insert-rows";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { newId } from "@/server/platform/ids";
import { stringifyJson } from "@/server/platform/json";
import { piecesOf } from "@/server/platform/pieces";
import type { Tenants, Topic } from "../tenancy/tenants";

export const changeTypes = [
  "organization",
  "member",
  "invitation",
  "group",
  "group_member",
  "key",
  "service",
  "tool",
  "access_rule",
  "parameter_policy",
  "action_policy",
  "policy_attachment",
  "connection",
  "oauth_app",
  "consent_rule",
  "approval",
  "webhook",
  "pause",
  "parameter_defaults",
  "skill",
  "context_document",
  "alert_settings",
  "search_settings",
  "ai_settings",
  "workflow",
  "network_agent",
  "spending",
  "payment_settings",
  "tool_report",
  "plan",
  "sso",
  "password",
  "sign_in",
] as const;

export interface ChangeAuthor {
  organizationId: string;
  /** Absent when the identity provider or a scheduled refresh makes the change. */
  authorId?: string;
  keyId?: string;
  sourceAddress?: string;
  operation: string;
}

/**
 * Neither side may hold a secret. A thing that is new has no `before`; one that is gone has no `after`.
 * Past access is rebuilt from the members, groups, services and access rules here, so their `after` is always whole.
 */
export interface Change {
  type: (typeof changeTypes)[number];
  /** The member, group or organization that it concerns. */
  subjectId?: string;
  targetId?: string;
  before?: object;
  after?: object;
}

export function changeRecordRows(
  author: ChangeAuthor,
  revision: number,
  changes: Change[],
  { position, createdAt } = { position: 0, createdAt: new Date() },
): Prisma.ChangeRecordCreateManyInput[] {
  return changes.map(({ before, after, ...names }, index) => ({
    ...{ id: newId(), revision, position: position + index, createdAt, ...author, ...names },
    before: before && stringifyJson(before),
    after: after && stringifyJson(after),
  }));
}

/** A transaction in one organization. What is recorded in it commits with it. */
export interface Changing {
  rows: ScopedTransaction;
  record: (change: Change) => void;
}

/** `topics` are the caches that the change makes stale. */
export function applyChange<T>(
  tenants: Tenants,
  author: ChangeAuthor,
  topics: Topic[],
  write: (changing: Changing) => Promise<T>,
): Promise<T> {
  return tenants.change(author.organizationId, topics, async (rows, revision) => {
    const changes: Change[] = [];
    const answer = await write({ rows, record: (change) => changes.push(change) });
    const createdAt = new Date();
    let position = 0;
    for await (const piece of piecesOf(changes)) {
      await insertRows(rows, "ChangeRecord", changeRecordRows(author, revision, piece, { position, createdAt }));
      position += piece.length;
    }
    return answer;
  });
}
