import { z } from "zod";
import { defineOperation, overwrites, reads } from "../operations/operation";
import { requireDocument, requireRevision, saveDocument } from "./documents";
import { documentField, expectedVersionField, layerField, savedDocument } from "./fields";

const named = z.strictObject({ document: documentField, layer: layerField });
const versioned = named.extend({ version: z.int32().min(1) });
const readsHistory = { scope: "skills:read", action: null, annotations: reads } as const;

export const listContextRevisions = defineOperation({
  name: "list_context_revisions",
  description: "List a context document's revisions, newest first, each with its author.",
  route: "GET /context/documents/{document}/revisions",
  input: named,
  output: z.object({
    revisions: z.array(
      z.object({
        version: z.int(),
        author_name: z.string().nullable(),
        key_name: z.string().nullable().describe("Null for an edit in the dashboard."),
        restored_from: z.int().nullable(),
        created_at: z.string(),
      }),
    ),
    total: z.int(),
    has_more: z.literal(false),
  }),
  ...readsHistory,
  async run({ rows, caller }, input) {
    const { id: documentId } = await requireDocument(rows, caller, input);
    const found = await rows.contextRevision.findMany({
      where: { documentId },
      omit: { content: true },
      orderBy: { version: "desc" },
    });
    const ids = [...new Set(found.flatMap(({ authorId, keyId }) => [authorId, keyId ?? authorId]))];
    const query = { where: { id: { in: ids } }, select: { id: true, name: true } } as const;
    const owners = [...(await rows.member.findMany(query)), ...(await rows.apiKey.findMany(query))];
    const nameOf = (id: string | null) => owners.find((one) => one.id === id)?.name ?? null;
    const revisions = found.map(({ version, authorId, keyId, restoredFrom, createdAt }) => ({
      version,
      author_name: nameOf(authorId),
      key_name: nameOf(keyId),
      restored_from: restoredFrom,
      created_at: createdAt.toISOString(),
    }));
    return { revisions, total: revisions.length, has_more: false as const };
  },
});

export const getContextRevision = defineOperation({
  name: "get_context_revision",
  description: "Read a context document as it was at one version, and at the version before.",
  route: "GET /context/documents/{document}",
  input: versioned,
  output: z.object({
    version: z.int(),
    content: z.string(),
    previous_content: z.string().nullable().describe("Null for the oldest version that is kept."),
  }),
  ...readsHistory,
  async run({ rows, caller }, input) {
    const document = await requireDocument(rows, caller, input);
    const { version, content } = await requireRevision(rows, document, input.version);
    const previous = await rows.contextRevision.findFirst({ where: { documentId: document.id, version: version - 1 } });
    return { version, content, previous_content: previous?.content ?? null };
  },
});

export const restoreContextRevision = defineOperation({
  name: "restore_context_revision",
  description: "Bring back an earlier text of a context document, as its next version.",
  route: "POST /context/documents/{document}/restore",
  input: versioned.extend({ expected_version: expectedVersionField }),
  output: savedDocument,
  scope: "skills:write",
  action: null,
  annotations: overwrites,
  run: (context, { version, ...address }) =>
    context.change([], async (guarded) => {
      const document = await requireDocument(guarded.rows, guarded.author, address);
      const { content } = await requireRevision(guarded.rows, document, version);
      return saveDocument(guarded, { ...address, content, mode: "replace", restoredFrom: version });
    }),
});
