import fc from "fast-check";
import { expect, test } from "vitest";
import { displayAddress, kindOfAddress, parseAddress, secretsOfAddress, serversOf, tidyAddress } from "./address";

test.each([
  ["postgresql", "  POSTGRES://app:pw@DB.example.com/shop\n", "postgres://app:pw@db.example.com/shop"],
  ["postgresql", `export DATABASE_URL="postgresql://app:pw@db/shop"`, "postgresql://app:pw@db/shop"],
  ["postgresql", "psql 'postgresql://app:pw@db/shop?sslmode=require'", "postgresql://app:pw@db/shop?sslmode=require"],
  ["postgresql", "postgresql+psycopg://app@[::1]:5433/shop", "postgresql://app@[::1]:5433/shop"],
  ["postgresql", "postgresql://app:p@ss/w#r?d: 1@db/shop", "postgresql://app:p%40ss%2Fw%23r%3Fd%3A%201@db/shop"],
  ["postgresql", "postgresql://app:100%@db/shop", "postgresql://app:100%25@db/shop"],
  ["postgresql", "postgresql://app:p%40ss@db/shop", "postgresql://app:p%40ss@db/shop"],
  ["postgresql", "postgresql://app:1234/x@db/shop", "postgresql://app:1234%2Fx@db/shop"],
  [
    "postgresql",
    "postgresql://app:pw@db/shop?application_name=a@b",
    "postgresql://app:pw@db/shop?application_name=a@b",
  ],
  ["mysql", "mariadb://me@corp.com:pw@db/shop", "mariadb://me%40corp.com:pw@db/shop"],
  ["redis", "rediss://:pw@cache:6380/2", "rediss://:pw@cache:6380/2"],
  ["redis", "redis://pw@cache", "redis://:pw@cache"],
  ["redis", "redis://app:@cache", "redis://app:@cache"],
  ["postgresql", "postgresql://app:ab?x=1@db/shop?appName=a@b", "postgresql://app:ab%3Fx%3D1@db/shop?appName=a@b"],
  [
    "postgresql",
    "postgresql://db/shop?user=app&password=p@s+s&ssl=true",
    "postgresql://app:p%40s%2Bs@db/shop?ssl=true",
  ],
  ["postgresql", "postgresql://app:${vault://kv/db#pw}@db/shop", "postgresql://app:${vault://kv/db#pw}@db/shop"],
  ["postgresql", "postgresql://${vault://kv/db#user}:pw@db/shop", "postgresql://${vault://kv/db#user}:pw@db/shop"],
  ["mongodb", "mongodb+srv://app:pw@cluster.example.com", "mongodb+srv://app:pw@cluster.example.com"],
  ["kafka", "kafka://one:9092, two:9093", "kafka://one:9092,two:9093"],
] as const)("an address for %s is understood as pasted: %s", (kind, pasted, kept) => {
  expect(kindOfAddress(pasted)).toBe(kind);
  expect(tidyAddress(kind, pasted)).toBe(kept);
  expect(tidyAddress(kind, kept)).toBe(kept);
});

test.each([
  ["jdbc:postgresql://db/shop?password=hunter22", /JDBC/],
  ["host=db password=hunter22", /must start with `postgresql:\/\/`/],
  ["mysql://app:hunter22@db/shop", /for the kind "mysql"/],
  ["postgresql://app:hunter22@/shop", /must name a host/],
  ["postgresql://app:hunter22", /must name a host/],
  ["postgresql://app:hunter22@db:99999/shop", /port from 1 to 65535/],
  ["postgresql://app:p@hunter22?x=1@db/shop", /two ways/],
  ["postgresql://app:12/hunter22?x=1@db/shop", /two ways/],
  ["postgresql://app:hunter22@db/shop?options=a@b", /two ways/],
  ["postgresql://app:hunter22@db/@shop", /two ways/],
  ["postgresql://db/shop;user=app;password=hunter22", /Options start with/],
  ["postgresql://db/shop&password=hunter22", /Options start with/],
  ["postgresql://db;password=hunter22", /must name a host/],
  ["psql postgresql://db/shop --password hunter22", /Options start with/],
  ["postgresql://db/shop?password=a&hunter22=b", /before the host/],
  ["postgresql://app:hunter22@db/shop?password=b", /password twice/],
  ["postgresql://app:…@db/shop", /stands for a hidden value/],
])("%s is refused without being repeated", (pasted, reason) => {
  expect(() => tidyAddress("postgresql", pasted)).toThrow(reason);
  expect(() => tidyAddress("postgresql", pasted)).not.toThrow(/hunter22/);
});

test("any escaped password arrives whole, is known as a secret, and is never displayed", () => {
  const passwords = fc.string({ unit: "grapheme", minLength: 1 }).filter((text) => text !== "…");
  fc.assert(
    fc.property(passwords, (password) => {
      const address = parseAddress(tidyAddress("mysql", `mysql://app:${encodeURIComponent(password)}@db/shop`));
      expect(address.password).toBe(password);
      expect(secretsOfAddress(address)).toContain(password);
      expect(displayAddress(address)).toBe("mysql://app:…@db/shop");
    }),
    { seed: 1 },
  );
});

test("an unescaped password of punctuation arrives whole or is refused, and never moves the host", () => {
  const passwords = fc.string({ unit: fc.constantFrom(..."ab1@@/??==#:&;!$,[] "), minLength: 1 });
  fc.assert(
    fc.property(passwords, (password) => {
      const read = () => parseAddress(tidyAddress("mysql", `mysql://app:${password}@db:3307/shop`));
      try {
        read();
      } catch (error) {
        expect(password).toMatch(/\?.*=|\/(@|$)/);
        expect(String(error)).toContain("two ways");
        return;
      }
      expect(read()).toMatchObject({ password, hosts: [{ host: "db", port: 3307 }], path: "/shop" });
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test("only the options that say how to connect are displayed", () => {
  const address = parseAddress("postgresql://db/shop?sslmode=require&password=hunter22&hunter23");
  expect(displayAddress(address)).toBe("postgresql://db/shop?sslmode=require&password=…&…");
  expect(secretsOfAddress(address)).toContain("hunter22");
  expect(displayAddress(parseAddress("mysql://db?ssl=true;password=hunter22"))).toBe("mysql://db?ssl=…");
  expect(displayAddress(parseAddress("redis://hunter22@cache"))).toBe("redis://:…@cache");
});

test("the order of hosts and a usual port don't make another server", () => {
  const servers = (text: string) => serversOf("mongodb", parseAddress(text));
  expect(servers("mongodb://b,a:27017/x")).toEqual(servers("mongodb://u:p@a,b:27017/y"));
});
