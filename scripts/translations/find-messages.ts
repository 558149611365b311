import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

export interface MessageUse {
  english: string;
  file: string;
  /** The names of the values given with it. Unknown for a `msg`, and for values that are spread or in a variable. */
  given?: string[];
  isRich: boolean;
}

function namesIn(values: ts.Expression | undefined): string[] | undefined {
  if (!values) return [];
  if (!ts.isObjectLiteralExpression(values) || values.properties.some(ts.isSpreadAssignment)) return undefined;
  return values.properties.map((property) => property.name?.getText() ?? "");
}

/** `t` takes a literal or a `Message`. Anything else that is spelled out in the call can have no translation. */
function textsOf(argument: ts.Expression): string[] {
  if (ts.isStringLiteralLike(argument)) return [argument.text];
  if (ts.isConditionalExpression(argument)) return [argument.whenTrue, argument.whenFalse].flatMap(textsOf);
  return ts.isTemplateExpression(argument) ? [argument.getText()] : [];
}

export function messagesIn(file: string, source: string): MessageUse[] {
  const uses: MessageUse[] = [];
  function visit(node: ts.Node): void {
    if (ts.isCallExpression(node)) {
      const callee = node.expression.getText();
      const [message, values] = node.arguments;
      if (message && ["t", "t.rich", "msg"].includes(callee)) {
        const given = callee === "msg" ? undefined : namesIn(values);
        uses.push(...textsOf(message).map((english) => ({ english, file, given, isRich: callee !== "t" })));
      }
    }
    ts.forEachChild(node, visit);
  }
  visit(ts.createSourceFile(file, source, ts.ScriptTarget.Latest, true));
  return uses;
}

export function findMessages(): MessageUse[] {
  return ["app", "components"]
    .flatMap((root) => readdirSync(root, { recursive: true, encoding: "utf8" }).map((file) => join(root, file)))
    .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
    .sort()
    .flatMap((file) => messagesIn(file, readFileSync(file, "utf8")));
}
