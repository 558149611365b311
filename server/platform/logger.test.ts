import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "@/test/support/processes";
import { PrismaClient } from "./database/generated/sqlite/client";
import { SafeSqliteAdapter } from "./database/sqlite/safe-adapter";
import { messageOf } from "./errors";
import { describeError, logDestination } from "./logger";

test("a query that Prisma refuses is logged without its values", async () => {
  const client = new PrismaClient({ adapter: new SafeSqliteAdapter(":memory:") });
  onTestFinished(() => client.$disconnect());
  const data = { id: "id", name: ["private", "text"].join(" "), plan: 1 as never };
  const error = await client.organization.create({ data }).catch((thrown: unknown) => thrown);
  for (const logged of [messageOf(error), JSON.stringify(describeError(error))]) {
    expect(logged).toContain("`plan`");
    expect(logged).not.toContain(data.name);
  }
});

test("the log goes on once its disk has room, however much was lost", async () => {
  const file = join(await temporaryFolder(), "log");
  const descriptor = fs.openSync(file, "a");
  onTestFinished(() => fs.closeSync(descriptor));
  const destination = logDestination(descriptor);
  const full = vi.spyOn(fs, "write").mockImplementation((...args) => {
    args.at(-1)(Object.assign(new Error("No space left"), { code: "ENOSPC" }));
  });
  for (let count = 0; count < 2000; count++) destination.write("early".padEnd(1000));
  full.mockRestore();
  await vi.waitFor(
    () => {
      destination.write("later".padEnd(1000));
      expect(fs.readFileSync(file, "utf8").includes("later")).toBe(true);
    },
    { timeout: 10_000 },
  );
  await new Promise((drained) => destination.once("drain", drained));
}, 20_000);
