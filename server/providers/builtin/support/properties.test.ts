import fc from "fast-check";
import PostalMime from "postal-mime";
import { expect, test } from "vitest";
import { newParsingBudget, parseAddresses, writeAddress } from "@/server/platform/addresses";
import { composeMail } from "./compose-mail";
import { gapsIn } from "./event-times";
import { addressLine } from "./recipients";

const oddText = fc
  .array(fc.constantFrom(...'ab é",;:<>()\\@.=?', "\r\n", "x@other.example", "=?utf-8?q?x=40y?="), { maxLength: 4 })
  .map((pieces) => pieces.join(""));
const forms = [
  (odd) => `a${odd}@example.com`,
  (odd) => `"a${odd}"@example.com`,
  (odd) => `${odd} <a@example.com>`,
  (odd) => `"${odd}" <B@example.com>`,
  (odd) => `c@example.com (${odd})`,
  (odd) => `Team${odd}: d@example.com;`,
];
const entry = fc.tuple(fc.constantFrom(...forms), oddText).map(([write, odd]) => write(odd));
const line = fc.array(entry, { minLength: 1, maxLength: 3 }).map((entries) => entries.join(", "));

test("another parser finds in a mail exactly the recipients that a policy judged", async () => {
  const property = fc.asyncProperty(line, async (text) => {
    const to = addressLine.safeParse(text).data;
    fc.pre(to !== undefined);
    const judged = new Set(parseAddresses(text.trim(), newParsingBudget())!.map(writeAddress));
    const mail = await PostalMime.parse(await composeMail({ to, subject: "Plan", body: "Hello" }));
    expect(mail.to!.map(({ address }) => address)).toEqual([...judged]);
    expect([mail.cc, mail.bcc]).toEqual([undefined, undefined]);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a moment is in a gap exactly if it is in the range and in no busy span", () => {
  const span = fc
    .tuple(fc.nat(30), fc.integer({ min: 1, max: 10 }))
    .map(([start, length]) => ({ start, end: start + length }));
  const property = fc.property(span, fc.array(span, { maxLength: 5 }), fc.nat(40), (range, busy, moment) => {
    const holds = ({ start, end }) => start <= moment && moment < end;
    return gapsIn(range, busy).some(holds) === (holds(range) && !busy.some(holds));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
