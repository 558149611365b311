import { parse, parseTree, printParseErrorCode, stripComments, type Node, type ParseError } from "jsonc-parser";
import { BrokenFile, isTable, lineEndOf, type FileFormat } from "./file-format";

// The library's own `modify` reformats the neighbors of an edit and moves their comments, so it only finds the places.

const options = { allowTrailingComma: true, allowEmptyContent: true };

export const jsonFormat: FileFormat = {
  read(text) {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, options);
    const [first] = errors;
    if (first) {
      const cause = printParseErrorCode(first.error).replace(/\B(?=[A-Z])/g, " ");
      throw new BrokenFile(`is not valid JSON (${cause.toLowerCase()})`, linesBefore(text, first.offset).length);
    }
    if (value === undefined) return {};
    if (!isTable(value)) throw new BrokenFile("holds no JSON object");
    return value;
  },
  add(text, section, name, entry) {
    const root = parseTree(text, [], options);
    if (root && childOf(root, section)) return set(text, [section, name], entry);
    const lineEnd = lineEndOf(text);
    const onFreshLine = /[^\r\n]$/.test(text) ? text + lineEnd : text;
    return set(root ? text : `${onFreshLine}{}${lineEnd}`, [section], { [name]: entry });
  },
  set,
};

const linesBefore = (text: string, offset: number) => text.slice(0, offset).split(/\r\n?|\n/);
const indentAt = (text: string, offset: number) => /^[ \t]*/.exec(linesBefore(text, offset).at(-1) ?? "")?.[0] ?? "";
const endOf = ({ offset, length }: Node) => offset + length;

/** Of two properties with one name, clients read the last. */
function childOf(parent: Node | undefined, key: string): Node | undefined {
  return parent?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
}

function set(text: string, path: string[], value: unknown): string {
  const root = parseTree(text, [], options);
  const [parent, key] = [path.slice(0, -1).reduce(childOf, root), path.at(-1)];
  if (!root || !parent || key === undefined) throw new Error(`Nothing holds ${path.join(".")}.`);
  const lineEnd = lineEndOf(text);
  const step = (root.children?.[0] && indentAt(text, root.children[0].offset)) || "  ";
  const spansLines = (node: Node) => /[\r\n]/.test(text.slice(node.offset, endOf(node)));
  // An object that is written on one line stays on it.
  const isInline = !spansLines(parent) && (Boolean(parent.children?.length) || (parent !== root && !spansLines(root)));
  const write = (indent: string) =>
    isInline ? JSON.stringify(value) : JSON.stringify(value, null, step).replaceAll("\n", lineEnd + indent);

  const old = childOf(parent, key);
  if (old) return text.slice(0, old.offset) + write(indentAt(text, old.offset)) + text.slice(endOf(old));

  const last = parent.children?.at(-1);
  const [afterLast, closingBrace] = [last ? endOf(last) : parent.offset + 1, endOf(parent) - 1];
  // Comments, and perhaps a trailing comma.
  const tail = text.slice(afterLast, closingBrace).trimEnd();
  const hasTrailingComma = stripComments(tail).includes(",");
  const outerIndent = indentAt(text, parent.offset);
  const isLastOnOwnLine = last && /[\r\n]/.test(text.slice(parent.offset, last.offset));
  const indent = isLastOnOwnLine ? indentAt(text, last.offset) : outerIndent + step;
  const rest = text.slice(afterLast + tail.length);
  return [
    text.slice(0, afterLast),
    last && !hasTrailingComma ? "," : "",
    tail,
    isInline ? " " : lineEnd + indent,
    `${JSON.stringify(key)}: ${write(indent)}`,
    hasTrailingComma ? "," : "",
    isInline || /^\s*[\r\n]/.test(rest) ? "" : lineEnd + outerIndent,
    rest,
  ].join("");
}
