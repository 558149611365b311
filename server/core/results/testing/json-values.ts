import fc from "fast-check";
import { ExactNumber, type Json } from "@/server/platform/json";

const text = (maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...Array.from('ab é😀\n\0"\\.[]'), "\ud83d"), maxLength, size: "max" });
const key = fc.oneof(fc.constantFrom("a", "b", "7", "", "__proto__", "length"), text(5));
const leaf = fc.oneof(fc.integer(), fc.constantFrom(null, true, new ExactNumber("1.10")), text(8), text(400));

/** Nested values with odd keys, odd characters and exact numbers. */
export const { value: jsonValue } = fc.letrec<{ value: Json }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3, depthSize: "large" },
    leaf,
    fc.array(tie("value"), { maxLength: 8 }),
    fc.array(fc.tuple(key, tie("value")), { maxLength: 8 }).map((members) => Object.fromEntries(members)),
  ),
}));
