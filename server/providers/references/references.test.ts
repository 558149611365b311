import fc from "fast-check";
import { expect, test } from "vitest";
import { parsePrefixes, prefixesOf, requireAllowed } from "./prefixes";
import { inAddress, parseReference } from "./reference";

function allows(list: string, text: string, hosts?: string[]) {
  const reference = parseReference(text);
  try {
    const allowance = { prefixes: parsePrefixes(list.split(" ")), advice: "" };
    if (reference)
      requireAllowed(
        allowance,
        reference,
        hosts?.map((host) => ({ host, port: 5432 })),
      );
    return reference !== undefined;
  } catch (error) {
    expect(error).toMatchObject({ code: "PERMISSION_DENIED" });
    return false;
  }
}

test("whatever a prefix allows, Vault is asked for a path under it", () => {
  const pieces = fc.constantFrom(
    "apps",
    "APPS",
    "x",
    "/",
    "/",
    ".",
    "..",
    "%2e",
    "%2F",
    "\\",
    "?",
    "#",
    " ",
    "\t",
    "．",
  );
  let allowedCount = 0;
  fc.assert(
    fc.property(fc.array(pieces, { maxLength: 6 }), (parts) => {
      const text = `vault://secret/apps${parts.join("")}#key`;
      if (!allows("vault://secret/apps", text)) return;
      allowedCount++;
      const { path } = parseReference(text);
      expect(new URL(`http://vault/v1/${path}/`).pathname).toBe(`/v1/${path}/`);
      expect(`${path}/`).toMatch(/^secret\/apps\//);
    }),
    { seed: 1, numRuns: 5000 },
  );
  expect(allowedCount).toBeGreaterThan(100);
});

test("no prefix opens the process's own settings or Vault's", () => {
  for (const name of ["TOOLGATE_SECRET", "toolgate_secret", "DATABASE_URL", "VAULT_TOKEN"])
    expect(allows(`env://${name}`, `env://${name}`)).toBe(false);
  expect(allows("vault://auth", "vault://auth/token/lookup-self#id")).toBe(false);
});

test("the longest prefix decides where a secret may go", () => {
  const list = "vault://secret vault://secret/db/?host=a.internal:5432&host=b.internal";
  expect(allows(list, "vault://secret/other#key", ["anywhere"])).toBe(true);
  expect(allows(list, "vault://secret/db/x#key", ["a.internal", "b.internal"])).toBe(true);
  expect(allows(list, "vault://secret/db/x#key", ["a.internal", "anywhere"])).toBe(false);
  expect(allows(list, "vault://secret/db/x#key", [])).toBe(false);
});

test("a prefix is the first organization's, unless it names another", () => {
  const [first, second] = [crypto.randomUUID(), crypto.randomUUID()];
  const all = parsePrefixes([
    "env://A",
    `env://B?organization=${second}`,
    "env://C?organization=*",
    "vault://kv/{organization}",
  ]);
  const startsFor = (id: string) => prefixesOf(all, id, first).map(({ start }) => start);
  expect([startsFor(first), startsFor(second)]).toEqual([
    ["A", "C", `kv/${first}`],
    ["B", "C", `kv/${second}`],
  ]);
});

test.each(["env://", "vault://", "vault://kv/../x", "file://x", "env://A?hosts=x", "env://A?organization=Acme"])(
  "the prefix %s keeps the process from starting",
  (text) => expect(() => parsePrefixes([text])).toThrow("TOOLGATE_REFERENCE_PREFIXES"),
);

test.each([
  ["postgresql://app:env://PW@db/orders", "postgresql://app:p%40ss%2F@db/orders"],
  ["redis://:${vault://kv/a#b}@cache", "redis://:p%40ss%2F@cache"],
  ["mysql://${env://USER}:${env://PW}@db", "mysql://p%40ss%2F:p%40ss%2F@db"],
  ["postgresql://app@${env://HOST}/orders", "postgresql://app@${env://HOST}/orders"],
])("in %s a secret takes only the login's place", (address, filled) => {
  expect(inAddress(address, () => "p@ss/")).toBe(filled);
});
