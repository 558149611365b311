import type { Keyring } from "@/server/platform/crypto/keyring";
import type { Workflow as WorkflowRow } from "@/server/platform/database/generated/sqlite/client";
import { parseJson, stringifyJson } from "@/server/platform/json";
import { termsOf } from "../skills/word-index";
import { toolNamesOf, type Definition, type Visibility, type Workflow } from "./workflow";

const bindingOf = (id: string) => `workflow ${id}`;

export function workflowOfRow(keyring: Keyring, row: WorkflowRow): Workflow {
  const { id, organizationId, ownerId, name, description, revision, createdAt, updatedAt } = row;
  return {
    ...{ id, organizationId, ownerId, name, description, revision, createdAt, updatedAt },
    tags: JSON.parse(row.tags) as string[],
    visibility: row.visibility as Visibility,
    ...(parseJson(keyring.open(row.sealedDefinition, bindingOf(id)), Infinity) as unknown as Definition),
  };
}

export function rowOfWorkflow(keyring: Keyring, { plan, inputs, tags, ...columns }: Workflow): WorkflowRow {
  return {
    ...columns,
    tags: JSON.stringify(tags),
    terms: ["", ...termsOf([columns.name, columns.description, ...tags, ...new Set(toolNamesOf(plan))].join(" "))].join(
      " ",
    ),
    mode: plan.mode,
    toolNames: JSON.stringify(toolNamesOf(plan)),
    sealedDefinition: keyring.seal(stringifyJson({ plan, inputs }), bindingOf(columns.id)),
  };
}
