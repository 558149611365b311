import { BlockList, isIP } from "node:net";
import emailAddresses from "email-addresses";
import { expect } from "vitest";
import { fuzz, isPlainError } from "@/test/support/fuzz";
import { newParsingBudget, normalizeDomain, parseAddresses, writeAddress } from "./addresses";
import { findForwardedClient, readTrustedProxies } from "./client-addresses";
import { StartupError, ToolgateError } from "./errors";
import { parseJson, stringifyJson } from "./json";
import { matchesHost, parseHostRule } from "./outbound/host-rules";
import { parseResultPath, writeResultPath } from "./result-path";

fuzz("JSON", {
  read: (text) => parseJson(text),
  samples: [
    '{"a":[1.0,-0,1e3,{"b\\"":9007199254740993}],"a\\u0062":0.10,"c":"1.0\\\\"}',
    '[[2.50],{"k":1.0,"k":2},true]',
  ],
  pieces: ["1.0,", '"k":1.0,', "[1.0],", "E+", "-"],
  isRefusal(thrown, text) {
    if (thrown instanceof ToolgateError) return true;
    expect(() => JSON.parse(text)).toThrow(SyntaxError);
    return thrown instanceof SyntaxError;
  },
  check: (value, text) => expect(JSON.parse(stringifyJson(value))).toEqual(JSON.parse(text)),
});

fuzz("result paths", {
  read: parseResultPath,
  samples: ["items[].name", 'a[3]["an.odd \\"key"].b[*]'],
  check: (path) => path && expect(parseResultPath(writeResultPath(path))).toEqual(path),
});

fuzz("lists of mail addresses", {
  read: (text) => parseAddresses(text, newParsingBudget()),
  samples: ['a.b@example.com, "Li, M." <c+d@mail.example.org>', "Team: e@bücher.example (work), F <f@x.io>;"],
  pieces: ["a@b.c,", "[1.2.3.4]"],
  effort: 0.2,
  check(addresses, text) {
    if (!addresses) return;
    const reference = emailAddresses
      .parseAddressList({ input: text, rfc6532: true })
      ?.flatMap((entry) => (entry.type === "group" ? entry.addresses : [entry]))
      .map(({ local, domain }) => `${local}@${normalizeDomain(domain)}`.toLowerCase());
    expect(addresses.map((address) => writeAddress(address).toLowerCase())).toEqual(reference);
  },
});

fuzz("allow lists' entries", {
  read: parseHostRule,
  samples: ["db.internal:5432", "*.internal", "10.0.0.0/8", "10.1.2.3:80", "[fd00::/8]:8000-8999", "::1"],
  isRefusal: (thrown) => isPlainError(thrown) && /must be like/.test(String(thrown)),
  check(rule) {
    if (rule.range?.[0].kind() !== "ipv4") return;
    const reference = new BlockList();
    reference.addSubnet(rule.range[0].toString(), rule.range[1]);
    for (const host of ["10.0.0.1", "10.1.2.3", "11.0.0.0", "0.0.0.0"])
      expect(matchesHost(rule, { host, port: rule.ports?.[0] })).toBe(reference.check(host));
  },
});

fuzz("trusted proxies", {
  read: readTrustedProxies,
  samples: ["loopback, 10.0.0.0/8", "fd00::1/64 ::ffff:1.2.3.4"],
  isRefusal: (thrown) => thrown instanceof StartupError,
  effort: 0.5,
});

const proxies = readTrustedProxies("loopback");

fuzz("forwarded addresses", {
  read: (text) => findForwardedClient(proxies, "127.0.0.1", text, text),
  samples: ["203.0.113.9:80, [2001:db8::1]:443, ::1, 127.0.0.2", "fe80::1%eth0,::ffff:1.2.3.4"],
  // Node's limit for a request's headers.
  maxLength: 16_384,
  check: (client) => expect(isIP(client?.address ?? "")).not.toBe(0),
});
