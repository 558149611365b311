import { expect, test } from "vitest";
import { confine } from "./allow-list";
import { parseHostRule } from "./host-rules";

const names: Record<string, string[]> = {
  "db.internal": ["10.1.0.5"],
  "mixed.example": ["192.168.0.9", "10.1.0.6"],
  "rebound.internal": ["169.254.169.254"],
};

/** The addresses that a socket would be given, or why it gets none. Nothing is dialled. */
async function reach(list: string, host: string, port: number) {
  const resolve = async (name: string) => (names[name] ?? ["192.168.0.1"]).map((address) => ({ address, family: 4 }));
  try {
    const { lookup } = confine(list.split(" ").map(parseHostRule), { host, port }, resolve);
    if (/^[\d.]+$|:/.test(host)) return [host];
    return await new Promise((done, fail) =>
      lookup!(host, { all: true }, (error, found) => (error ? fail(error) : done(found.map(({ address }) => address)))),
    );
  } catch (error) {
    return error.details.reason;
  }
}

test.each([
  ["db.internal:5432", "db.internal", 5432, ["10.1.0.5"]],
  ["DB.Internal.", "db.internal", 1, ["10.1.0.5"]],
  ["db.internal:5432", "db.internal", 5433, "agent_allow_list"],
  ["db.internal", "10.1.0.5", 5432, "agent_allow_list"],
  ["*.internal:8000-8999", "db.internal", 8999, ["10.1.0.5"]],
  ["*.internal", "notinternal", 80, "agent_allow_list"],
  ["*.internal", "db.internal.example", 80, "agent_allow_list"],
  ["10.0.0.0/8", "db.internal", 80, ["10.1.0.5"]],
  ["10.0.0.0/8", "mixed.example", 80, ["10.1.0.6"]],
  ["10.0.0.0/8", "other.example", 80, "agent_allow_list"],
  ["10.0.0.0/8:443 db.internal:22", "db.internal", 80, "agent_allow_list"],
  ["10.0.0.0/8", "::ffff:10.0.0.1", 80, ["::ffff:10.0.0.1"]],
  ["[fd00::/8]:443", "fd00::1", 443, ["fd00::1"]],
  ["fd00::1", "fd00::2", 443, "agent_allow_list"],
  ["*.internal", "rebound.internal", 80, "reserved_address"],
  ["*", "169.254.169.254", 80, "reserved_address"],
])("with %s, %s:%i gives %j", async (list, host, port, expected) => {
  expect(await reach(list, host, port)).toEqual(expected);
});

test.each(["", "HOST:PORT", "db:0", "db:70000", "db:9-8", "10.0.0.0/33", "db.*", "https://db", "db/x", "0x7f.1"])(
  "%j is no entry",
  (text) => expect(() => parseHostRule(text)).toThrow("must be like"),
);
