export const addToDays = `ON CONFLICT ("organizationId", "day", "memberId", "toolName", "kind") DO UPDATE SET
  "micros" = "DailySpend"."micros" + excluded."micros", "entries" = "DailySpend"."entries" + excluded."entries"`;
