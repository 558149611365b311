import { stringifyJson, type Json } from "@/server/platform/json";
import type { OutputOf } from "../gateway/gateway";

type Plan = OutputOf<"plan_configuration">;
type Change = Plan["changes"][number];

const signs = { create: "+", change: "~", delete: "-" };
const shownKept = 20;

export const countChanges = (count: number) => (count === 1 ? "1 change" : `${count} changes`);

const titleOf = ({ type, name, subject }: Plan["kept"][number]) =>
  `${type.replaceAll("_", " ")} ${name}${subject === undefined ? "" : ` ${type === "group_member" ? "in" : "for"} ${subject}`}`;

/** Text that could pass for something else, or break the line, is quoted. */
function valueText(value: Json | undefined): string {
  if (value === undefined) return "(default)";
  return typeof value === "string" && /^(?!true$|false$|null$)[a-z$/][^\n]*$/i.test(value)
    ? value
    : stringifyJson(value);
}

function linesOf(change: Change): string[] {
  const { action, before = {}, after = {} } = change;
  const sides = action === "change" ? [before, after] : [action === "create" ? after : before];
  const details = Object.keys({ ...before, ...after }).map(
    (key) => `    ${key}: ${(key === "secrets" ? [after] : sides).map((side) => valueText(side[key])).join(" -> ")}`,
  );
  return [`${signs[action]} ${titleOf(change)}`, ...details];
}

export function planText({ changes, kept, secrets, warnings, plan_id }: Plan): string {
  const count = (action: Change["action"]) => changes.filter((change) => change.action === action).length;
  const secretsThat = (state: string, label: string) => {
    const names = secrets
      .filter((secret) => secret.state === state)
      .map(({ name, services }) => `${name} (for ${services.join(", ")})`);
    return names.length > 0 ? `${label}: ${names.join(", ")}` : [];
  };
  const keptLines = kept.slice(0, shownKept).map((item) => `  ${titleOf(item)}`);
  if (kept.length > shownKept) keptLines.push(`  and ${kept.length - shownKept} more, which --json lists`);
  const paragraphs = [
    changes.flatMap(linesOf),
    kept.length > 0 ? ["Not in the file, and kept:", ...keptLines] : [],
    [
      secretsThat("given", "From the environment"),
      secretsThat("stored", "Kept as stored"),
      secretsThat("missing", "Not set"),
    ].flat(),
    warnings.map((warning) => `Warning: ${warning}`),
    changes.length > 0
      ? [`Plan ${plan_id}: ${count("create")} to create, ${count("change")} to change, ${count("delete")} to delete.`]
      : ["No changes."],
  ];
  return paragraphs.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}
