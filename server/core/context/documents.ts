import { digest } from "@/server/platform/crypto/tokens";
import type { ContextDocument } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { requireAction } from "../access/actions";
import type { Guarded } from "../access/escalation-guard";
import type { Caller } from "../identity/caller";
import { findCredential } from "../redaction/find-credential";
import { nameKeyOf, type Layer } from "./fields";
import { contextLimits } from "./limits";

// The call log keeps errors, so none of these names a document or quotes from it.

export interface Address {
  layer: Layer;
  document: string;
  expected_version?: number;
}

/** Whose documents the caller edits in this layer. Every member's agent reads the organization's, so no agent may write them. */
function requireEditor(caller: Caller, layer: Layer): string {
  if (layer === "personal") return caller.member.id;
  if (caller.key) {
    const message = "No key can edit the organization's context or read its history. An admin can, in the dashboard.";
    throw new ToolgateError("PERMISSION_DENIED", message, { reason: "dashboard_only" });
  }
  requireAction(caller, "context:Manage");
  return caller.organization.id;
}

async function findDocument(rows: ScopedTransaction, caller: Caller, { layer, document, expected_version }: Address) {
  const key = { subjectId: requireEditor(caller, layer), nameKey: nameKeyOf(document) };
  const found = await rows.contextDocument.findFirst({ where: key });
  const version = found?.version ?? 0;
  if (expected_version === undefined || expected_version === version) return { key, found };
  const state = !found
    ? "That document doesn't exist now"
    : expected_version === 0
      ? "A document has that name already"
      : `That document is at version ${version}, not ${expected_version}`;
  throw new ToolgateError("CONFLICT", `${state}. Nothing was changed. Read the context again, then redo your edit.`, {
    current_version: version,
  });
}

export async function requireDocument(rows: ScopedTransaction, caller: Caller, address: Address) {
  const { found } = await findDocument(rows, caller, address);
  if (found) return found;
  throw new ToolgateError("NOT_FOUND", `No ${address.layer} document has that name. Call get_context for the names.`);
}

export async function requireRevision(rows: ScopedTransaction, document: ContextDocument, version: number) {
  const revision = await rows.contextRevision.findFirst({ where: { documentId: document.id, version } });
  if (revision) return revision;
  const oldest = document.version + 1 - (await rows.contextRevision.count({ where: { documentId: document.id } }));
  throw new ToolgateError("NOT_FOUND", `That document's versions go from ${oldest} to ${document.version}.`);
}

function requireWithin(limit: number, characters: number, what: string): void {
  if (characters <= limit) return;
  const message = `${what} would have ${characters} characters, and the limit is ${limit}. Shorten it, or move long material into a skill.`;
  throw new ToolgateError("TOO_LARGE", message, { limit });
}

function requireNoCredential(added: string, before: string): void {
  const found = findCredential(added, before);
  if (!found) return;
  const message =
    `Line ${found.line} holds what looks like a credential (${found.rule}), so nothing was saved. ` +
    "Take it out, or write a placeholder such as <token>. A credential belongs in a connection: see store_credential.";
  throw new ToolgateError("INVALID_ARGUMENTS", message, { reason: "credential", ...found });
}

/** Personal documents leave no trace in the change history, which admins read. */
function recordChange({ record, author }: Guarded, before: ContextDocument | null, after?: ContextDocument): void {
  const { id, subjectId } = after ?? (before as ContextDocument);
  if (subjectId !== author.organization.id) return;
  const outline = (row?: ContextDocument | null) =>
    row ? { name: row.name, version: row.version, characters: row.characters } : undefined;
  record({ type: "context_document", targetId: id, before: outline(before), after: outline(after) });
}

const markOf = ({ subjectId, nameKey }: Pick<ContextDocument, "subjectId" | "nameKey">) => ({
  subjectId,
  nameDigest: digest(`${subjectId} ${nameKey}`),
});

interface Edit extends Address {
  content: string;
  mode: "append" | "replace";
  restoredFrom?: number;
}

/** An organization's changes take turns, so appends that race all land. */
export async function saveDocument(guarded: Guarded, edit: Edit) {
  const { rows, author } = guarded;
  const { key, found } = await findDocument(rows, author, edit);
  const kept = edit.mode === "append" ? (found?.content ?? "") : "";
  const before = kept === "" || kept.endsWith("\n") ? kept : `${kept}\n`;
  const content = before + edit.content;
  const characters = content.length;
  if (found?.content === content) return { document: found.name, version: found.version, characters };

  requireWithin(contextLimits.documentCharacters, characters, "The document");
  requireNoCredential(edit.content, before);
  const others = await rows.contextDocument.aggregate({
    where: { subjectId: key.subjectId, nameKey: { not: key.nameKey } },
    _count: true,
    _sum: { characters: true },
  });
  if (others._count >= contextLimits.documentsPerLayer) {
    const limit = contextLimits.documentsPerLayer;
    throw new ToolgateError("TOO_LARGE", `There are ${limit} documents, the limit. Add to one, or delete one.`, {
      limit,
    });
  }
  const layerCharacters = (others._sum.characters ?? 0) + characters;
  requireWithin(contextLimits.layerCharacters, layerCharacters, `The ${edit.layer} context`);

  const organizationId = author.organization.id;
  const former = found ?? (await rows.deletedContextDocument.findFirst({ where: markOf(key) }));
  const data = { content, characters, version: (former?.version ?? 0) + 1, updatedAt: new Date() };
  const saved = found
    ? await rows.contextDocument.update({ where: { id: found.id }, data })
    : await rows.contextDocument.create({
        data: { id: newId(), organizationId, name: edit.document, ...key, ...data },
      });
  const { id: documentId, version } = saved;
  await rows.contextRevision.create({
    data: {
      ...{ organizationId, documentId, version, content, createdAt: saved.updatedAt },
      ...{ authorId: author.member.id, keyId: author.key?.id, restoredFrom: edit.restoredFrom },
    },
  });
  await rows.contextRevision.deleteMany({
    where: { documentId, version: { lte: version - contextLimits.revisionsPerDocument } },
  });
  recordChange(guarded, found, saved);
  return { document: saved.name, version, characters };
}

export async function deleteDocument(guarded: Guarded, address: Address): Promise<string> {
  const { rows, author } = guarded;
  const found = await requireDocument(rows, author, address);
  const { id, organizationId, version } = found;
  await rows.contextDocument.delete({ where: { id } });
  await rows.deletedContextDocument.upsert({
    where: { subjectId_nameDigest: markOf(found) },
    create: { ...markOf(found), organizationId, version },
    update: { version },
  });
  recordChange(guarded, found);
  return found.name;
}
