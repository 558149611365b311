const verbs = "get list create update delete search send cancel export approve archive restore assign merge".split(" ");
const nouns = (
  "user account project issue comment message file folder invoice payment order customer product event calendar " +
  "report team member role token label branch release ticket contact deal page record table column job alert " +
  "metric channel thread webhook subscription refund shipment address device policy secret volume cluster image"
).split(" ");
const syllables = "ba co di fe ga hu ji ka lo mi no pe qua ri so tu ve wo xa zu".split(" ");

/** The same numbers on every run. */
export function seededRandom(seed: number): () => number {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

export const pickerOf =
  (random: () => number) =>
  <Item>(items: readonly Item[]) =>
    items[Math.floor(random() * items.length)] as Item;

/** As in real prose, a few words are in most texts, and most words in a few: 8,000 made-up ones follow the real ones. */
function wordAt(rank: number): string {
  const common = [...nouns, ...verbs];
  const digits = [rank % 20, Math.floor(rank / 20) % 20, Math.floor(rank / 400) % 20];
  return common[rank] ?? digits.map((digit) => syllables[digit]).join("");
}

/** An API whose operations have descriptions of about 350 characters and schemas of about 1 KB. */
export function generateApi(seed: number, operations: number): string {
  const random = seededRandom(seed + 1);
  const oneOf = pickerOf(random);
  const word = () => wordAt(Math.floor(8000 ** random()) - 1);
  const prose = (length: number) => Array.from({ length }, word).join(" ");
  const parameter = (place: number) => ({
    name: `${word()}_${oneOf(nouns)}${place}`,
    in: "query",
    description: prose(12),
    schema: { type: "string" },
  });
  const paths = Array.from({ length: operations }, (_, number) => {
    const [verb, owner, noun, kind] = [oneOf(verbs), oneOf(nouns), oneOf(nouns), wordAt(100 + number)];
    const get = {
      operationId: `${verb}_${owner}_${noun}_${kind}`,
      description: `${verb} the ${noun} of a ${owner}. ${prose(10 + Math.floor(random() * 70))}.`,
      parameters: Array.from({ length: 2 + Math.floor(random() * 9) }, (_, place) => parameter(place)),
    };
    return [`/${noun}/${number}`, { get }] as const;
  });
  return JSON.stringify({ openapi: "3.1.0", info: { title: "Items", version: "1" }, paths: Object.fromEntries(paths) });
}
