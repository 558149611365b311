import { expect, test, vi } from "vitest";
import { commandLine } from "@/test/support/cli";
import { noteTools, textResult } from "@/test/support/mcp-upstream";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";
import { unthrottled } from "@/test/support/skills";

const { url, addService, addAgent } = await startScene();
let release;
const held = { name: "held", readOnly: true, run: () => new Promise((resolve) => (release = resolve)) };
await addService({ name: "notes" }, { tools: [...noteTools, held] });
const waitFor = (check) => vi.waitFor(check, { timeout: 20_000 });

test("calls are listed by filters and pages, and one is shown with its payload", async () => {
  const agent = await addAgent();
  const cli = await commandLine({ url, apiKey: operator.apiKey });
  const { execution_id } = (await agent.run("notes_echo", { message: "first" })).body;
  await agent.run("notes_echo", {});
  const logs = ["logs", "--scope", "organization"];

  const page = await cli.run([...logs, "--user-id", agent.user_id, "--limit", "1"]);
  expect(page.stdout).toMatch(/^TIME .*\n\S+ +notes_echo +INVALID_ARGUMENTS .*Test agent.*\n$/);
  const cursor = /--cursor (\S+)/.exec(page.stderr)![1]!;
  const next = await cli.json([...logs, "--user-id", agent.user_id, "--limit", "1", "--cursor", cursor]);
  expect(next.body.logs).toMatchObject([{ log_id: execution_id }]);

  expect((await cli.run([...logs, execution_id, "--payload"])).stdout).toContain('"message": "first"');
  expect((await cli.run([...logs, execution_id, "--status", "failed"])).code).toBe(2);
});

test("following prints each call once: a burst of several pages, and a slow call behind it", async () => {
  const agent = await addAgent(unthrottled);
  const cli = await commandLine({ url, apiKey: agent.api_key });
  const run = async (tool) => (await agent.run(tool)).body.execution_id;
  const ids = [await run("notes_list")];
  const following = cli.start(["logs", "--follow", "--kind", "all", "--json"]);
  const printed = () =>
    following
      .output()
      .stdout.split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line).log_id);
  await waitFor(() => expect(printed()).toEqual(ids));

  const slow = run("notes_held");
  await waitFor(() => expect(release).toBeDefined());
  ids.push(...(await Promise.all(Array.from({ length: 120 }, () => run("notes_list")))));
  await waitFor(() => expect(printed().sort()).toEqual(ids.toSorted()));
  release(textResult("done"));
  ids.push(await slow);
  await waitFor(() => expect(printed().sort()).toEqual(ids.toSorted()));
  following.child.kill("SIGINT");
  expect((await following.ended).code).toBe(130);

  const unread = cli.start(["logs", "--follow"]);
  unread.child.stdout.destroy();
  expect((await unread.ended).code).toBe(0);
});
