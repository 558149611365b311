import type { Keyring } from "@/server/platform/crypto/keyring";
import type { Workflow as WorkflowRow } from "@/server/platform/database/generated/sqlite/client";
import { parseJson, stringifyJson } from "@/server/platform/json";
import { termsOf } from "../skills/word-index";
import { toolNamesOf, type Definition, type Visibility, type Workflow } from "./workflow";

const bindingOf = (id: string) => `workflow ${id}`;

export const definitionText = ({ plan, inputs }: Definition) => stringifyJson({ plan, inputs });

export const sealDefinition = (keyring: Keyring, id: string, text: string) => keyring.seal(text, bindingOf(id));

const openDefinition = (keyring: Keyring, { id, sealedDefinition }: WorkflowRow) =>
  parseJson(keyring.open(sealedDefinition, bindingOf(id)), Infinity) as unknown as Definition;

/** `known` spares opening a definition that has been read already. */
export function workflowOfRow(keyring: Keyring, row: WorkflowRow, known?: Definition): Workflow {
  const { id, organizationId, ownerId, name, description, revision, createdAt, updatedAt } = row;
  const { plan, inputs } = known ?? openDefinition(keyring, row);
  return {
    ...{ id, organizationId, ownerId, name, description, revision, createdAt, updatedAt, plan, inputs },
    tags: JSON.parse(row.tags) as string[],
    visibility: row.visibility as Visibility,
  };
}

/** Its row, but for the sealed definition. */
export function columnsOf({
  plan,
  inputs: _inputs,
  tags,
  ...columns
}: Workflow): Omit<WorkflowRow, "sealedDefinition"> {
  const words = [columns.name, columns.description, ...tags, ...new Set(toolNamesOf(plan))].join(" ");
  return {
    ...columns,
    tags: JSON.stringify(tags),
    terms: ["", ...termsOf(words)].join(" "),
    mode: plan.mode,
    toolNames: JSON.stringify(toolNamesOf(plan)),
  };
}
