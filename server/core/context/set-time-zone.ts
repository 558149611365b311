import { z } from "zod";
import { timezoneField } from "../analytics/timezone-field";
import { defineOperation, overwrites } from "../operations/operation";

export const setTimeZone = defineOperation({
  name: "set_time_zone",
  description: "Set the time zone that your context gives to your agents.",
  route: "PUT /context/time-zone",
  input: z.strictObject({ time_zone: timezoneField.unwrap().nullable().describe("An IANA name. Null clears it.") }),
  output: z.object({ time_zone: z.string().nullable() }),
  scope: "skills:write",
  action: null,
  annotations: overwrites,
  async run(context, { time_zone }) {
    await context.change([], ({ rows, author }) =>
      rows.member.update({ where: { id: author.member.id }, data: { timeZone: time_zone } }),
    );
    return { time_zone };
  },
});
