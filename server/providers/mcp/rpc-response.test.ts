import fc from "fast-check";
import { expect, test } from "vitest";
import { startMcpUpstream, textResult } from "@/test/support/mcp-upstream";
import { maxInlineBytes } from "../payload";
import { eventReader } from "./http/event-reader";
import { leaveUnread, resultOf, UnreadResponse } from "./rpc-response";
import { lineReader } from "./stdio/line-reader";
import { connect } from "./testing/connect";

const result = { text: 'é😀"},"id":9}'.repeat(maxInlineBytes / 16), last: { id: 8 } };
const jsonrpc = "2.0";

test.each([
  [{ jsonrpc, id: 7, result }, 7],
  [{ result, jsonrpc, id: 7 }, 7],
  [{ id: 7, result, jsonrpc }, 7],
  [{ jsonrpc, error: result, id: null }, null],
  [{ jsonrpc, result }, "text"],
  [{ jsonrpc, id: 7, method: "ping", params: result }, "text"],
  [{ jsonrpc, result, id: 7, more: 1 }, "text"],
])("a large message is told by its ends, or else read (%#)", (message, expected) => {
  for (const indent of [0, 2]) {
    const text = JSON.stringify(message, null, indent);
    const told = leaveUnread([Buffer.from(text)]);
    expect(told instanceof UnreadResponse ? told.id : told === text && "text").toBe(expected);
  }
});

test("a large response is left unread, and whole, however its stream is split", () => {
  const large = JSON.stringify({ result, jsonrpc, id: 7 });
  const carriers = [
    (take) => [lineReader(Infinity, take), `é\n${large}\n😀\n`],
    ...["\n", "\r\n", "\r"].flatMap((end) =>
      [large, large.replace("{", `{${end}data: `)].map((data) => (take) => [
        eventReader(new URL("http://localhost"), (event) => take(event.data)),
        ["data: é", "", "id: 1", `data: ${data}`, "", "data:😀", "", ": end", ""].join(end),
      ]),
    ),
  ];
  const places = fc.array(fc.oneof(fc.nat(40), fc.integer({ min: -40, max: -1 }), fc.nat(maxInlineBytes)));
  fc.assert(
    fc.property(fc.constantFrom(...carriers), places, (carrier, places) => {
      const taken = [];
      const [feed, text] = carrier((message) => taken.push(message));
      const bytes = Buffer.from(text);
      const starts = [0, ...places.map((at) => (at < 0 ? bytes.length + at : at)).sort((a, b) => a - b)];
      starts.forEach((start, index) => feed(bytes.subarray(start, starts[index + 1])));
      expect([taken.length, taken[0], taken[1].id, taken[2]]).toEqual([3, "é", 7, "😀"]);
      expect(resultOf(taken[1]).text === result.text).toBe(true);
    }),
    { seed: 1, numRuns: 80 },
  );
});

test.each([false, true])(
  "a call's large reply is left unread, and a large list is read (streams: %s)",
  async (streams) => {
    const tools = [{ name: "get", description: result.text, run: () => textResult(result.text) }];
    const { call } = await connect(await startMcpUpstream({ tools, streams }));
    expect((await call("get")).unread?.format.kind).toBe("mcp");
  },
);
