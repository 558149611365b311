import { expect } from "vitest";
import { restClient } from "./clients";
import type { sceneOf } from "./scene";

/** Sets the terms of the scene's organization, which is on Enterprise. */
export async function planOf({ created, gateway, url }: ReturnType<typeof sceneOf>) {
  // With a rate of its own, it is not held to the one that a test gives the plan.
  const key = await created("POST /keys", { name: "Plans", scopes: ["admin"], rate_limit_per_minute: 1_000_000 });
  const admin = restClient(url, key.api_key);
  const edit = async (terms: object) => {
    const { status, text, body } = await admin("PATCH /plans/enterprise", terms);
    expect(status, text).toBe(200);
    return body;
  };
  const used = async () => (await admin("GET /plan")).body.quota.used as number;
  return {
    used,
    edit,
    restore: () => edit({ monthly_calls: null, calls_per_minute: 3000, features: ["skills", "analytics"] }),
    /** Caps the month so that this many calls are left. */
    leave: async (calls: number) => edit({ monthly_calls: (await used()) + calls }),

    async expectCountToEqualRecords() {
      const [records] = await gateway.storage.query(`SELECT COUNT(*) AS n FROM "CallRecord" WHERE billable`);
      expect(await used()).toBe(Number(records?.n));
    },
  };
}
