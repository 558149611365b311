import { expect, onTestFinished, test, vi } from "vitest";
import { startLocalServer } from "@/test/support/local-server";
import { confineToLoopback } from "./address-guard";
import { deadlineIn } from "./exchange";
import { OutboundClient } from "./outbound-client";

test("a confined process reaches loopback, and refuses any other name without looking it up", async () => {
  const server = await startLocalServer((_request, response) => response.end("here"));
  onTestFinished(() => server.stop());
  const resolver = vi.fn(async () => [{ address: "127.0.0.1", family: 4 }]);
  function get(host: string) {
    const url = new URL(server.origin.replace("127.0.0.1", host));
    const client = new OutboundClient({ origin: url.origin, allowPrivateNetwork: true, resolver });
    return client.send({ url, method: "GET", headers: {}, deadline: deadlineIn(5) });
  }
  expect((await get("elsewhere.test")).status).toBe(200);

  confineToLoopback();
  resolver.mockClear();
  await expect(get("elsewhere.test")).rejects.toMatchObject({
    code: "ADDRESS_NOT_ALLOWED",
    details: { reason: "demo" },
  });
  expect(resolver).not.toHaveBeenCalled();
  expect((await get("127.0.0.1")).status).toBe(200);
  expect((await get("localhost")).status).toBe(200);
});
