import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { mapLeaves, type Json } from "@/server/platform/json";
import { defineOperation, overwrites } from "../operations/operation";
import { deleteDocument, saveDocument } from "./documents";
import { contentField, documentField, expectedVersionField, layerField, savedDocument } from "./fields";

export const updateContext = defineOperation({
  name: "update_context",
  group: "context",
  description:
    "Remember a lasting fact in your user's personal context, such as their role or a preference. Ask them first. " +
    "Creates the document if it is missing. Never write a credential here: use store_credential.",
  route: "POST /context",
  input: z.strictObject({
    content: contentField,
    document: documentField.default("notes.md"),
    mode: z.enum(["append", "replace"]).default("append").describe("An append starts on a new line."),
    expected_version: expectedVersionField,
  }),
  output: savedDocument,
  scope: "skills:write",
  action: null,
  annotations: { ...overwrites, idempotentHint: false },
  loggedInput: (input) => mapLeaves((input ?? null) as Json, () => "[PRIVATE]"),
  async run(context, input) {
    if (input.mode === "append" && !input.content.trim()) throw invalidArgument("content", "holds nothing to append");
    return context.change([], (guarded) => saveDocument(guarded, { ...input, layer: "personal" }));
  },
});

export const updateOrganizationContext = defineOperation({
  name: "update_organization_context",
  description: "Create or replace a context document that every member's agents read.",
  input: z.strictObject({ content: contentField, document: documentField, expected_version: expectedVersionField }),
  output: savedDocument,
  scope: "admin",
  action: "context:Manage",
  annotations: overwrites,
  run: (context, input) =>
    context.change([], (guarded) => saveDocument(guarded, { ...input, layer: "organization", mode: "replace" })),
});

export const deleteContextDocument = defineOperation({
  name: "delete_context_document",
  description: "Delete a context document for good, with its revisions.",
  route: "DELETE /context/documents/{document}",
  input: z.strictObject({ document: documentField, layer: layerField, expected_version: expectedVersionField }),
  output: z.object({ document: z.string() }),
  scope: "skills:write",
  action: null,
  annotations: overwrites,
  run: async (context, input) => ({ document: await context.change([], (guarded) => deleteDocument(guarded, input)) }),
});
