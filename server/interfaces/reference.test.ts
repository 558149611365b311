import { expect, test } from "vitest";
import { actionKinds } from "@/server/core/access/action-statements";
import { operationSections } from "@/server/core/operations/all-operations";
import { errorKinds } from "@/server/platform/errors";
import { jsonSchemaOf } from "@/server/platform/json-schemas";
import { code, fieldRows, table } from "@/test/support/markdown";

function describeOperation({ name, description, group, route, scope, action, input }) {
  const facts = [
    route ? code(route) : "Dashboard only",
    group && `MCP group ${code(group)}`,
    scope && route && `scope ${code(scope)}`,
    action && `needs ${[action].flat().map(code).join(" or ")}`,
  ];
  const fields = fieldRows(jsonSchemaOf(input, "input"));
  const inputs = fields.length > 0 && table(["Input", "Type", "Default", "Notes"], fields);
  return [`### ${name}`, facts.filter(Boolean).join(" · "), description, inputs].filter(Boolean).join("\n\n");
}

test("docs/operations.md is what the code says", async () => {
  const page = [
    "# Operations",
    "Generated from the code by `npm test -- unit --update`. Routes are under `/api/v1`; `/api/v1/openapi.json` has their bounds and answers too.",
    ...Object.entries(operationSections).flatMap(([name, all]) => [`## ${name}`, ...all.map(describeOperation)]),
    "## Management actions",
    table(
      ["Action", "Lets one", "Lowest role", "Comes with"],
      Object.entries(actionKinds).map(([name, { summary, role, comesWith = [] }]) => [
        code(name),
        summary,
        role,
        comesWith.map(code).join(", "),
      ]),
    ),
    "## Error codes",
    "The fault and whether to retry are the usual ones; each error states its own.",
    table(
      ["Code", "HTTP status", "Fault", "Retryable"],
      Object.entries(errorKinds).map(([name, { status, fault, retryable }]) => [
        code(name),
        status,
        fault,
        retryable ? "yes" : "no",
      ]),
    ),
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/operations.md");
});
