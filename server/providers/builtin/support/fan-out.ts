import pLimit from "p-limit";

const requestsAtOnce = 5;

/** `map` with a few under way at a time. The first failure starts no more. */
export async function fanOut<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const limit = pLimit(requestsAtOnce);
  try {
    return await limit.map(items, work);
  } finally {
    limit.clearQueue();
  }
}
