import { readdirSync, readFileSync } from "node:fs";
import { inProject } from "../lib/project.js";
import { ScriptError } from "../lib/script-error.js";

export const dialects = /** @type {const} */ (["sqlite", "postgresql"]);

/** @typedef {(typeof dialects)[number]} Dialect */

/** @param {Dialect} dialect */
export function clientFolder(dialect) {
  return inProject("server", "platform", "database", "generated", dialect);
}

/**
 * The one schema source, with the given database as its provider and that database's client as its output.
 * @param {Dialect} dialect
 */
export function deriveSchema(dialect) {
  const files = readdirSync(inProject("prisma", "schema")).filter((name) => name.endsWith(".prisma"));
  const source = files
    .sort()
    .map((name) => readFileSync(inProject("prisma", "schema", name), "utf8"))
    .join("\n");
  const withProvider = setField(source, "datasource", "provider", dialect);
  return setField(withProvider, "generator", "output", clientFolder(dialect));
}

/**
 * @param {string} schema
 * @param {string} block
 * @param {string} field
 * @param {string} value
 */
function setField(schema, block, field, value) {
  const assignment = new RegExp(`(?<=^${block} \\w+ \\{[^}]*\\b${field} *= *)"[^"]*"`, "m");
  if (!assignment.test(schema)) throw new ScriptError(`The ${block} block of prisma/schema has no ${field}.`);
  return schema.replace(assignment, () => JSON.stringify(value));
}
