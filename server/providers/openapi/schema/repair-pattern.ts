/** The pattern in a form that JSON Schema's Unicode mode takes with the same meaning, if there is one. */
export function repairPattern(pattern: string): string | undefined {
  if (compiles(pattern)) return pattern;
  const repaired = pattern.replace(tokens, (token) => {
    if (token.startsWith("[")) return repairClass(token);
    if (token === "\\A") return "^";
    if (token === "\\z" || token === "\\Z") return "$";
    return token.length === 1 ? `\\${token}` : dropNeedlessEscape(token);
  });
  return compiles(repaired) ? repaired : undefined;
}

// An escape, a character class, a counted repeat, or a bracket that belongs to none of them.
const tokens = /\\[pPu]\{[^}\\]*\}|\\.|\[(?:\\.|[^\]\\])*\]?|\{\d+(?:,\d*)?\}|[{}\]]/gs;

function repairClass(characterClass: string): string {
  // POSIX classes such as [[:alpha:]] would compile, to something else.
  if (characterClass.includes("[:")) return "(?";
  return characterClass.replace(/\\[wdsWDS]-|-\\[wdsWDS]|\\./gs, (token) => {
    if (token.length === 3) return token.replace("-", "\\-");
    return token === "\\-" ? token : dropNeedlessEscape(token);
  });
}

/** Other dialects let any punctuation be escaped. */
function dropNeedlessEscape(token: string): string {
  return /^\\[^a-zA-Z\d^$\\.*+?()[\]{}|/]$/.test(token) ? token.slice(1) : token;
}

function compiles(pattern: string): boolean {
  try {
    new RegExp(pattern, "u");
    return true;
  } catch {
    return false;
  }
}
