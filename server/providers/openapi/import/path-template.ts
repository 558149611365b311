import { Unimportable, type Warn } from "../api-document";
import type { ParameterBinding, PathSegment } from "../binding";
import type { Parameter } from "./read-parameters";

const placeholder = /\{([^{}/]+)\}/g;

/** A key of `paths`. Documents add a query or a fragment to tell apart operations that share a path. */
export class PathTemplate {
  private readonly path: string;
  private readonly queryPairs: string[];

  constructor(template: string) {
    if (!template.isWellFormed()) throw new Unimportable("its path is not valid Unicode");
    const [path = "", ...query] = template.replace(/#.*/s, "").split("?");
    this.path = path.replace(/^\//, "");
    this.queryPairs = query.join("?").split("&").filter(Boolean);
  }

  /** The encoded part of the query that never changes. */
  get fixedQuery(): string | undefined {
    return encodeLiteral(this.queryPairs.filter((pair) => !pair.includes("{")).join("&")) || undefined;
  }

  /** The parameters that the template has room for, and one for each placeholder that is not declared. */
  fit(declared: Parameter[], warn: Warn): Parameter[] {
    const inPath = new Set([...this.path.matchAll(placeholder)].map(([, text = ""]) => nameIn(text, declared)));
    const fixed = new URLSearchParams(this.fixedQuery);
    const kept = declared.filter(({ name, place }) => {
      if (place === "query") return !fixed.has(name);
      if (place === "path" && !inPath.has(name)) warn(`the path has no place for \`${name}\`, so it is no argument`);
      return place !== "path" || inPath.has(name);
    });
    const isDeclared = (name: string, place: string) => kept.some((each) => each.name === name && each.place === place);

    for (const pair of this.queryPairs.filter((each) => each.includes("{"))) {
      if (!isDeclared(pair.replace(/=.*/s, ""), "query")) {
        throw new Unimportable(`\`${pair}\` in its path is not declared as a query parameter`);
      }
    }
    const undeclared = [...inPath].filter((name) => !isDeclared(name, "path"));
    const text = {
      place: "path",
      required: true,
      schema: { type: "string" },
      style: "simple",
      explode: false,
    } as const;
    return [...undeclared.map((name) => ({ ...text, name })), ...kept];
  }

  bind(parameters: ParameterBinding[]): PathSegment[] {
    return this.path.split("/").map((segment) =>
      // Splitting on a group leaves the placeholders at the odd positions.
      segment.split(placeholder).flatMap((text, position): PathSegment => {
        if (position % 2 === 0) return text ? [encodeLiteral(text)] : [];
        const name = nameIn(text, parameters);
        const found = parameters.filter((parameter) => parameter.name === name);
        return name === text ? found : found.map((parameter) => ({ ...parameter, spansSegments: true }));
      }),
    );
  }
}

function nameIn(placeholderText: string, parameters: { name: string }[]): string {
  const isExact = parameters.some(({ name }) => name === placeholderText);
  return isExact ? placeholderText : placeholderText.replace(/^\+|\+$/, "");
}

/** Escapes that the document already has are kept. */
export function encodeLiteral(text: string): string {
  return encodeURI(text).replace(/%25(?=[\da-f]{2})/gi, "%");
}
