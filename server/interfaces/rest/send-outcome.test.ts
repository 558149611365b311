import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { Download } from "@/server/core/operations/files";
import { megabyte } from "@/server/platform/limits";
import { startLocalServer } from "@/test/support/local-server";
import { sendOutcome } from "./send-outcome";

/** With the server's patience cut to a millisecond. */
async function download(parts: (response) => AsyncIterable<Uint8Array>) {
  const ended = vi.fn();
  const server = await startLocalServer((_seen, response) => {
    const setTimeout = response.setTimeout.bind(response);
    response.setTimeout = (_ms, onTimeout) => setTimeout(1, onTimeout);
    void sendOutcome(response, { body: new Download("log.csv", "text/csv", parts(response)) })?.then(ended);
  });
  onTestFinished(() => server.stop());
  const [reply] = (await once(get(server.origin), "response")) as [IncomingMessage];
  return { reply, ended };
}

test("a download that nobody reads is given up", async () => {
  const { reply, ended } = await download(async function* () {
    for (;;) yield Buffer.alloc(megabyte);
  });
  await vi.waitFor(() => expect(ended).toHaveBeenCalled(), { timeout: 10_000 });
  await expect(text(reply)).rejects.toThrow("aborted");
}, 20_000);

test("one whose next part is slow to come is not", async () => {
  const { reply } = await download(async function* (response) {
    yield Buffer.from("first,");
    await once(response, "timeout");
    yield Buffer.from("second");
  });
  expect(await text(reply)).toBe("first,second");
}, 20_000);
