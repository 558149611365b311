import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { findTimeZone } from "@/server/platform/time-zone";
import { lineField } from "../operations/fields";
import { defineOperation, overwrites } from "../operations/operation";

function parseTimeZone(typed: string): string {
  const zone = findTimeZone(typed.replaceAll(" ", "_"));
  if (!zone) throw invalidArgument("time_zone", "must be an IANA time zone, such as Europe/Berlin or UTC");
  return zone;
}

export const setTimeZone = defineOperation({
  name: "set_time_zone",
  description: "Set the time zone that your context gives to your agents.",
  route: "PUT /context/time-zone",
  input: z.strictObject({ time_zone: lineField(100).nullable().describe("An IANA name. Null clears it.") }),
  output: z.object({ time_zone: z.string().nullable() }),
  scope: "skills:write",
  action: null,
  annotations: overwrites,
  async run(context, { time_zone }) {
    const timeZone = time_zone === null ? null : parseTimeZone(time_zone);
    await context.change([], ({ rows, author }) =>
      rows.member.update({ where: { id: author.member.id }, data: { timeZone } }),
    );
    return { time_zone: timeZone };
  },
});
