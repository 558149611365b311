import { findTimeZone } from "@/server/platform/time-zone";
import { lineField } from "../operations/fields";

// The runtime takes other abbreviations too, and guesses: its BST is in Bangladesh.
const shortZones = /^(UTC|UCT|GMT|[EMH]ST|[CEMW]ET|PRC|RO[CK])$/i;
const isAmbiguous = (name: string) => /^[a-z]{3}$/i.test(name) && !shortZones.test(name);

function adviceFor(name: string): string {
  const city = `/${name.split("/").at(-1) ?? ""}`.toLowerCase();
  const zone = Intl.supportedValuesOf("timeZone").find((known) => known.toLowerCase().endsWith(city));
  return `must be an IANA time zone, such as ${zone ?? "Asia/Tokyo"}`;
}

/** In any letter case, and with spaces for underscores. */
export const timezoneField = lineField(100)
  .transform((typed, context) => {
    const name = typed.replace(/ *\/ */g, "/").replaceAll(" ", "_");
    const zone = isAmbiguous(name) ? undefined : findTimeZone(name);
    if (!zone) context.addIssue(adviceFor(name));
    return zone ?? name;
  })
  .prefault("UTC")
  .describe("IANA name, for the bounds of days.");
