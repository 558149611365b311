import { startPglite } from "@/test/support/pglite-server";
import type { Api } from "./clients";

const shop = `
  CREATE TABLE customers AS
    SELECT n AS id, 'Sample Customer ' || n AS name, 'customer' || n || '@example.com' AS email,
      (ARRAY['DE', 'FR', 'US'])[1 + n % 3] AS country
    FROM generate_series(1, 40) n;
  CREATE TABLE orders AS
    SELECT n AS id, 1 + n * 7 % 40 AS customer_id, (n * 37 % 200 + 9.99)::numeric(10, 2) AS total,
      (ARRAY['paid', 'shipped', 'refunded'])[1 + n % 3] AS status
    FROM generate_series(1, 300) n;
  CREATE TABLE salaries AS SELECT n AS employee_id, 50000 + n * 1000 AS amount FROM generate_series(1, 8) n;
`;

/** A database in this process, which ends with it. */
export async function seedDatabase(owner: Api): Promise<void> {
  const { url } = await startPglite(shop);
  await owner.add_service.mutate({
    name: "shop",
    display_name: "Shop database (sample)",
    url,
    allow_private_network: true,
    default_access: "everyone",
    access_policy: { tables: ["customers", "orders"], masked_columns: ["customers.email"], max_rows: 100 },
  });
}
