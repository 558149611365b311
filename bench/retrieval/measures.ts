export interface Answer {
  /** Best first. */
  found: string[];
  relevant: string[];
}

export const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

const recallAt = (count: number, { found, relevant }: Answer) =>
  found.slice(0, count).filter((label) => relevant.includes(label)).length / relevant.length;

function ndcgAt(count: number, { found, relevant }: Answer): number {
  const gainOf = (labels: string[]) =>
    labels
      .slice(0, count)
      .reduce((sum, label, rank) => sum + Number(relevant.includes(label)) / Math.log2(rank + 2), 0);
  return gainOf(found) / gainOf(relevant);
}

export const measure = (answers: Answer[]) => ({
  recallAt1: mean(answers.map((answer) => recallAt(1, answer))),
  recallAt5: mean(answers.map((answer) => recallAt(5, answer))),
  ndcg: mean(answers.map((answer) => ndcgAt(10, answer))),
});
