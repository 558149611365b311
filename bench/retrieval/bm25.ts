import { labelOf, type LabelledTool } from "./sets";

const [k1, b] = [1.2, 0.75];

const wordsOf = (text: string) =>
  text
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

/** The baseline: Lucene's BM25 over service, name and description, with no stemming. It answers labels, best first. */
export function bm25Over(tools: LabelledTool[]): (query: string) => string[] {
  const texts = tools.map((tool) => ({
    label: labelOf(tool),
    words: wordsOf(`${tool.service} ${tool.name} ${tool.description ?? ""}`),
  }));
  const meanLength = texts.reduce((sum, { words }) => sum + words.length, 0) / texts.length;
  const counts = new Map<string, Map<(typeof texts)[number], number>>();
  for (const text of texts) {
    for (const word of text.words) {
      const byText = counts.get(word) ?? new Map<typeof text, number>();
      counts.set(word, byText.set(text, (byText.get(text) ?? 0) + 1));
    }
  }
  return (query) => {
    const scores = new Map<string, number>();
    for (const byText of wordsOf(query).flatMap((word) => counts.get(word) ?? [])) {
      const rarity = Math.log(1 + (texts.length - byText.size + 0.5) / (byText.size + 0.5));
      for (const [{ label, words }, count] of byText) {
        const score = (rarity * count) / (count + k1 * (1 - b + (b * words.length) / meanLength));
        scores.set(label, (scores.get(label) ?? 0) + score);
      }
    }
    return [...scores].sort(([, first], [, second]) => second - first).map(([label]) => label);
  };
}
