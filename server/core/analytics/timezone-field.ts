import { lineField } from "../operations/fields";

// The runtime takes other abbreviations too, and guesses: its BST is in Bangladesh.
const shortZones = /^(UTC|UCT|GMT|[EMH]ST|[CEMW]ET|PRC|RO[CK])$/i;

function resolveZone(name: string): string | undefined {
  if (/^[a-z]{3}$/i.test(name) && !shortZones.test(name)) return undefined;
  try {
    return new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

function adviceFor(name: string): string {
  const city = `/${name.split("/").at(-1) ?? ""}`.toLowerCase();
  const zone = Intl.supportedValuesOf("timeZone").find((known) => known.toLowerCase().endsWith(city));
  return `must be an IANA time zone, such as ${zone ?? "Asia/Tokyo"}`;
}

/** In any letter case, and with spaces for underscores. */
export const timezoneField = lineField(100)
  .transform((typed, context) => {
    const name = typed.replace(/ *\/ */g, "/").replaceAll(" ", "_");
    const zone = resolveZone(name);
    if (!zone) context.addIssue(adviceFor(name));
    // The runtime would answer Asia/Kolkata with its older name.
    return zone?.toLowerCase() === name.toLowerCase() ? zone : name;
  })
  .default("UTC")
  .describe("IANA name, for the bounds of days.");
