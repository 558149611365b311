type Query = Record<string, string | number | boolean | string[] | undefined>;

/** Where a signed-in person reaches an operation that takes or gives a file. `path` is its REST route's. */
export function fileUrl(path: string, query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, value = []]) => [value].flat().map((one) => [name, String(one)]));
  return `/api/files${path}${pairs.length > 0 ? "?" : ""}${new URLSearchParams(pairs).toString()}`;
}

/** Fails as a tRPC call does, for `failureOf` to read. */
export async function sendFile<Answer>(method: "POST" | "PUT", url: string, body: Blob): Promise<Answer> {
  const reply = await fetch(url, { method, body });
  const answer: unknown = await reply.json();
  if (!reply.ok) throw Object.assign(new Error(reply.statusText), { data: answer });
  return answer as Answer;
}
