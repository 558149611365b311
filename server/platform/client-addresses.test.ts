import fc from "fast-check";
import { expect, test } from "vitest";
import { findForwardedClient, networkOf, readTrustedProxies } from "./client-addresses";

const proxies = readTrustedProxies(" Loopback, 10.1.0.0/16\n2001:db8:f::1");

test.each([
  ["127.0.0.1", "203.0.113.9", "203.0.113.9"],
  ["::ffff:127.0.0.1", "198.51.100.1, 203.0.113.9 ,10.1.2.3", "203.0.113.9"],
  ["2001:db8:f::1", "[2001:DB8::5]:443", "2001:db8::5"],
  ["::1", "203.0.113.9:51000", "203.0.113.9"],
  ["::1", "::ffff:203.0.113.9", "203.0.113.9"],
  ["127.0.0.1", "203.0.113.9, unknown, 10.1.2.3", "10.1.2.3"],
  ["127.0.0.1", "0x7f.1", "127.0.0.1"],
  ["127.0.0.1", undefined, "127.0.0.1"],
  ["10.2.0.1", "203.0.113.9", undefined],
])("%s forwarding for %s is %s", (peer, header, client) => {
  expect(findForwardedClient(proxies, peer, header)?.address).toBe(client);
});

test("nothing that a client writes changes its address or scheme", () => {
  const written = fc.oneof(fc.string(), fc.ipV4(), fc.ipV6(), fc.constantFrom("127.0.0.1", "https", "10.1.0.1,"));
  const isUnmoved = fc.property(written, written, (hops, schemes) => {
    expect(findForwardedClient(proxies, "::1", `${hops}, 203.0.113.9, 10.1.0.7`, `${schemes}, http, https`)).toEqual({
      address: "203.0.113.9",
      isHttps: false,
    });
  });
  fc.assert(isUnmoved, { seed: 1 });
});

test.each(["true", "proxy.example.com", "10.0.0.0/33", "10.1", "0.0.0.0/0", "::/0"])("%s is refused", (entry) => {
  expect(() => readTrustedProxies(`loopback,${entry}`)).toThrow(`TOOLGATE_TRUSTED_PROXIES has "${entry}"`);
});

test("an IPv6 customer counts as one, and so does an IPv4 address however it is written", () => {
  expect(networkOf("2001:db8:0:1ff:9::1")).toBe(networkOf("2001:DB8:0:100::2%eth0"));
  expect(networkOf("2001:db8:0:200::1")).not.toBe(networkOf("2001:db8:0:100::1"));
  expect(["::ffff:203.0.113.9", "203.0.113.9"].map(networkOf)).toEqual(["203.0.113.9", "203.0.113.9"]);
});
