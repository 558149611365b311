import { afterAll, describe, expect, test } from "vitest";
import { startLocalServer } from "@/test/support/local-server";
import { startProxy, startTlsFront } from "@/test/support/proxy-server";
import { makeCertificate } from "@/test/support/servers/certificate";
import { freePort } from "@/test/support/servers/program";
import { deadlineIn } from "./exchange";
import { OutboundClient } from "./outbound-client";
import { hostToAskFor } from "./proxy-route";
import { destinationOf, proxyFor, readProxySettings } from "./proxy-settings";

const settingsOf = (variables = {}) =>
  readProxySettings({ HTTPS_PROXY: "secure.test:1", HTTP_PROXY: "plain.test:2", ...variables })!;
const to = (address: string) => destinationOf(new URL(address));

describe("the variables", () => {
  test("are read in either case, and an empty one is unset", () => {
    expect(readProxySettings({ HTTPS_PROXY: " ", NO_PROXY: "a.test" })).toBeUndefined();
    expect(settingsOf({ https_proxy: " http://me:a%40b@lower.test:8080/\n" }).https).toEqual({
      variable: "https_proxy",
      url: new URL("http://lower.test:8080"),
      authorization: `Basic ${btoa("me:a@b")}`,
    });
  });

  test.each(["socks5://me:hunter2@proxy.test", "http://me:1/hunter2@proxy.test"])("refuse %s unquoted", (address) => {
    expect(() => settingsOf({ HTTPS_PROXY: address })).toThrow(/^HTTPS_PROXY must be(?!.*hunter2)/);
  });

  test.each([
    ["https://api.example.com", "", "secure.test"],
    ["http://api.example.com", "", "plain.test"],
    ["http://localhost:3000", "", undefined],
    ["https://[::1]", "", undefined],
    ["https://api.example.com", "*", undefined],
    ["https://api.example.com", "other.test, Example.com", undefined],
    ["https://example.com", ".example.com", undefined],
    ["https://badexample.com", "example.com", "secure.test"],
    ["https://example.com", "example.com:443", undefined],
    ["https://example.com:8443", "example.com:443", "secure.test"],
    ["https://10.1.2.3", "<local> 10.0.0.0/8", undefined],
  ])("send %s with NO_PROXY=%s through %s", (address, no_proxy, expected) => {
    expect(proxyFor(settingsOf({ no_proxy }), to(address))?.url.hostname).toBe(expected);
  });
});

describe("the proxy is asked", () => {
  const ask = (address: string, addresses: string[], variables = {}, allowPrivate = false) =>
    hostToAskFor(settingsOf(variables), to(address), addresses, allowPrivate);

  test("for a name where a certificate proves it, and else for the address that was checked", () => {
    expect(ask("https://example.com", ["203.0.113.7"])).toBe("example.com");
    expect(ask("http://example.com", ["2001:db8::7", "203.0.113.7"])).toBe("203.0.113.7");
  });

  test("for no name that leads to loopback or into NO_PROXY", () => {
    expect(ask("https://example.com", ["::ffff:127.0.0.1"])).toBeUndefined();
    expect(ask("https://example.com", ["10.1.2.3"], { NO_PROXY: "10.0.0.0/8" })).toBeUndefined();
  });

  test.each([
    ["https://example.com", "", false, false],
    ["https://example.com", "", true, true],
    ["http://hr.corp.test", "*.corp.test", false, true],
    ["https://example.com", "*", false, true],
    ["http://example.com", "*", false, false],
    ["https://hr.internal", "*", false, false],
    ["https://wiki", "*", false, false],
    ["http://metadata.google.internal.", "*.internal", true, false],
  ])("for %s, unknown here (listed: %s, private: %s): %s", (address, listed, allowPrivate, isAsked) => {
    const asking = () => ask(address, [], { TOOLGATE_PROXY_RESOLVES: listed }, allowPrivate);
    if (isAsked) expect(asking()).toBe(new URL(address).hostname);
    else expect(asking).toThrow("TOOLGATE_PROXY_RESOLVES");
  });
});

const upstream = await startLocalServer(({ url }, response) =>
  url === "/away" ? response.writeHead(302, { location: "http://other.test/" }).end() : response.end("here"),
);
afterAll(() => upstream.stop());
const certificate = await makeCertificate("api.test");
const front = await startTlsFront(certificate, upstream.port);
const proxy = await startProxy({ "api.test:80": upstream.port, "api.test:443": front, "impostor.test:443": front });

describe("a client behind a proxy", () => {
  function get(address: string, scope = {}, proxyUrl = proxy.url) {
    proxy.asked.length = 0;
    const url = new URL(address);
    const client = new OutboundClient({
      ...{ origin: url.origin, allowPrivateNetwork: true, caCertificate: certificate.cert },
      resolver: async (name) => (name === "near.test" ? [{ address: "127.0.0.1", family: 4 }] : []),
      proxies: readProxySettings({ HTTP_PROXY: proxyUrl, HTTPS_PROXY: proxyUrl }),
      ...scope,
    });
    return client.send({ url, method: "GET", headers: {}, deadline: deadlineIn(20) });
  }

  test.each([
    ["http://api.test/", "api.test:80"],
    ["https://api.test/", "api.test:443"],
  ])("reaches %s, which never sees the proxy's password", async (address, place) => {
    expect((await get(address)).body.toString()).toBe("here");
    expect(proxy.asked).toEqual([place]);
    expect(upstream.requests.at(-1)?.headers.host).toBe("api.test");
    expect(upstream.requests.at(-1)?.headers).not.toHaveProperty("proxy-authorization");
  });

  test("checks the certificate's name and authority", async () => {
    await expect(get("https://impostor.test/")).rejects.toThrow("altnames");
    await expect(get("https://api.test/", { caCertificate: undefined })).rejects.toThrow("self-signed");
  });

  test("keeps loopback from the proxy, and guards it as ever", async () => {
    for (const address of [upstream.origin, `http://near.test:${upstream.port}`]) {
      expect((await get(address)).status).toBe(200);
      expect(proxy.asked).toEqual([]);
      const guarded = get(address, { allowPrivateNetwork: false });
      await expect(guarded).rejects.toMatchObject({ details: { reason: "private_network" } });
      expect(proxy.asked).toEqual([]);
    }
  });

  test("follows no redirect to a name that nobody vouched for", async () => {
    await expect(get("http://api.test/away")).rejects.toMatchObject({ code: "ADDRESS_NOT_ALLOWED" });
    expect(proxy.asked).toEqual(["api.test:80"]);
  });

  test("says what the proxy refused, and that nothing was sent", async () => {
    const failure = (message: string) => ({ message: expect.stringContaining(message), details: { sent: false } });
    await expect(get("https://other.test/")).rejects.toMatchObject(failure("HTTP 403 to CONNECT other.test:443"));
    await expect(get("https://api.test/", {}, proxy.host)).rejects.toMatchObject(failure("password in HTTPS_PROXY"));
    const gone = `127.0.0.1:${await freePort()}`;
    await expect(get("https://api.test/", {}, gone)).rejects.toMatchObject(failure("ECONNREFUSED"));
  });
});
