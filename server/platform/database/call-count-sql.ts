/** `rows` is a VALUES or a SELECT of an organization's id, a month, a slot and how many calls to add. */
export function addToCounts(rows: string): string {
  return `INSERT INTO "CallCount" ("organizationId", "month", "slot", "calls") ${rows}
    ON CONFLICT ("organizationId", "month", "slot") DO UPDATE SET "calls" = "CallCount"."calls" + excluded."calls"`;
}
