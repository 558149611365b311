import { expect, test } from "vitest";
import { Catalogs } from "./catalogs";

test("a load that a later one overtakes replaces nothing", async () => {
  const answers = [];
  const rows = {
    service: { findMany: () => new Promise((resolve) => answers.push(resolve)) },
    tool: { findMany: async () => [] },
    connection: { findFirst: async () => null },
  };
  let cached;
  const tenants = {
    cached: (_organization, _topic, _key, load) => (cached ??= load(rows)),
    rows: () => rows,
    onStale() {},
  };
  const keyring = { open: () => '{"kind":"mcp","url":"https://notes.example"}' };
  const catalogs = new Catalogs(tenants, keyring, { homeOf: async () => undefined });
  const loadAfterChange = () => ((cached = undefined), catalogs.of("organization"));
  const atRevision = (revision) => [{ id: "1", name: "notes", warnings: "[]", revision, linkRevision: revision }];

  const loads = [loadAfterChange(), loadAfterChange()];
  answers[1](atRevision(2));
  const live = (await loads[1]).services.get("notes");
  answers[0](atRevision(1));
  await loads[0];
  loads.push(loadAfterChange());
  answers[2](atRevision(2));
  for (const catalog of await Promise.all(loads)) expect(catalog.services.get("notes")).toBe(live);
});
