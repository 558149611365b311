import { z } from "zod";
import { writeResultPath, type Place } from "@/server/platform/result-path";
import { shorten } from "@/server/platform/text";
import type { Span } from "./spans";

const maxReportedFields = 50;
const [maxPathCharacters, maxKeyCharacters] = [500, 100];

const maskedField = z.object({
  part: z.string().optional().describe("Where it is, if not in the result."),
  path: z.string(),
  key: z.string().optional(),
  rule: z.string(),
});

const storedCredential = z.object({
  path: z.string(),
  service: z.string(),
  connection_id: z.string(),
  name: z.string(),
  message: z.string(),
});

export const redactionShape = z.object({
  count: z.int().describe("How many secrets were masked."),
  reason: z.string(),
  fields: z.array(maskedField).describe(`The first ${maxReportedFields}.`),
  stored_credentials: z.array(storedCredential).optional().describe("The connection that a new credential became."),
  capture_error: z.object({ code: z.string(), message: z.string() }).optional().describe("Why it became none."),
});
export type RedactionReport = z.output<typeof redactionShape>;

/** Counts what is masked in the parts of one answer. */
export class Tally {
  private count = 0;
  private credentialCount = 0;
  private readonly fields: RedactionReport["fields"] = [];

  add(part: string | undefined, place: Place, spans: Span[]): void {
    this.count += spans.length;
    for (const span of spans) {
      if (span.rule === "credential") this.credentialCount++;
      if (this.fields.length === maxReportedFields) continue;
      const key = span.key ?? place.findLast((step) => typeof step === "string");
      const path = shorten(writeResultPath(place), maxPathCharacters);
      this.fields.push({ part, path, key: key && shorten(key, maxKeyCharacters), rule: span.rule });
    }
  }

  get report(): RedactionReport | undefined {
    const { count, fields } = this;
    if (count === 0) return undefined;
    const reason =
      this.credentialCount === count
        ? "The answer held the service's credential."
        : "The answer held secrets. Asking again won't show them, and a masked text must not be written back. If one is no secret, an admin can exempt its path.";
    return { count, reason, fields };
  }
}
