import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { commandLine } from "@/test/support/cli";
import { signIn, trpcClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { noteTools, textResult } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { url, addService, addAgent, created } = await startScene();
const rows = Array.from({ length: 30_000 }, (_, id) => ({ id, text: `row 😀 ${id}` }));
const picture = Buffer.alloc(4_000_000, Buffer.from([0xff, 0xfe, 0, 0x80]));
const image = (bytes) => ({ type: "image", mimeType: "image/png", data: bytes.toString("base64") });
const properties = {
  id: { type: "integer" },
  zip: { type: "string" },
  open: { type: "boolean" },
  sizes: { type: "array", items: { $ref: "#/$defs/size" } },
  tags: { type: "array", items: { type: "string" } },
};
const tools = [
  ...noteTools,
  { name: "typed", readOnly: true, inputSchema: { type: "object", properties, $defs: { size: { type: "number" } } } },
  { name: "rows", readOnly: true, run: () => textResult(JSON.stringify({ rows })) },
  { name: "draw", readOnly: true, run: () => ({ content: [image(picture), image(Buffer.from([1]))] }) },
  { name: "shout", readOnly: true, run: () => textResult("\x1b[2Jloud\x9b\u202e") },
];
const { upstream } = await addService({ name: "notes" }, { tools });
const asOperator = () => commandLine({ url, apiKey: operator.apiKey });
const waitFor = (check) => vi.waitFor(check, { timeout: 20_000 });

test("search and describe lead to a call", async () => {
  const cli = await asOperator();
  expect((await cli.run(["search", "say", "a", "message", "back"])).stdout).toMatch(/^NAME .*\nnotes_echo +Say a/);
  const described = await cli.run(["describe", "notes_echo"]);
  expect(described.stdout).toMatch(/message +string +yes/);
  expect(described.stderr).toContain("toolgate call notes_echo message=");
  expect(await cli.run(["call", "notes_echo", "message=a=b"])).toMatchObject({
    code: 0,
    stdout: '{\n  "message": "a=b"\n}\n',
    stderr: "",
  });
  expect(await cli.json(["call", "notes_eco"])).toMatchObject({ code: 5, body: { error: { code: "TOOL_NOT_FOUND" } } });
});

test("arguments take the schema's types, and numbers keep their digits", async () => {
  const cli = await asOperator();
  writeFileSync(join(cli.home, "args.json"), '\ufeff{"price":1.10,"zip":"0"}');
  writeFileSync(join(cli.home, "body.md"), "Two\nlines");
  const pairs = ["id=9007199254740993", "zip=10115", "open=True", "sizes=+1", "sizes=-.50", "tags=a,b"];
  const words = ["@args.json", "-", '{"a":1}', ...pairs, "extra:=[null]", "body@=body.md"];
  const { stdout } = await cli.run(["call", "notes_typed", ...words], { stdin: '{"b":2}' });
  expect(upstream.calls.at(-1)!.body).toContain(
    '{"price":1.10,"zip":"10115","b":2,"a":1,"extra":[null],"body":"Two\\nlines",' +
      '"id":9007199254740993,"open":true,"sizes":[1,-0.50],"tags":["a,b"]}',
  );
  expect(stdout).toContain('"id": 9007199254740993');

  const count = upstream.calls.length;
  const repeats = [
    ["id=1", "id=2"],
    ["tags=a", 'tags:=["b"]'],
  ];
  for (const wrong of [["id=x"], ...repeats, ["{id"], ["[1]"], ["@missing.json"], ["loose"], ["-o", "no/such"]])
    expect((await cli.run(["call", "notes_typed", ...wrong])).code, wrong.join(" ")).toBe(2);
  expect(upstream.calls).toHaveLength(count);
});

test("a tool's url that is written as a flag is not sent the key", async () => {
  const cli = await asOperator();
  const count = upstream.requests.length;
  const stray = await cli.run(["call", "notes_typed", "--url", new URL(upstream.url).origin]);
  expect(stray).toMatchObject({ code: 2, stderr: expect.stringContaining("url=ADDRESS") });
  // The same server, by a name that is not loopback's.
  const [elsewhere, unset] = [`http://0.0.0.0:${new URL(upstream.url).port}`, { env: { TOOLGATE_URL: undefined } }];
  expect((await cli.run(["call", "notes_typed", "--url", elsewhere], unset)).stderr).toContain("url=ADDRESS");
  expect(JSON.stringify(upstream.requests.slice(count).map(({ headers }) => headers))).not.toContain(operator.apiKey);
  expect((await cli.run(["call", "notes_typed", "--url", `${url}/`])).code).toBe(0);
  expect((await cli.run(["call", "notes_typed", "--url", url], unset)).code).toBe(0);
});

test("a write is confirmed on a terminal, by its token or by --yes, and otherwise does not run", async () => {
  const cli = await commandLine({ url, apiKey: (await addAgent()).api_key });
  const call = ["call", "notes_create", "text=hello"];
  const count = upstream.calls.length;
  const asked = await cli.run(call, { stdin: "y\n" });
  expect(asked).toMatchObject({ code: 7, stdout: "", stderr: expect.stringContaining('"text": "hello"') });
  expect((await cli.run(call, { columns: 80, stdin: "\n" })).code).toBe(4);
  expect(upstream.calls).toHaveLength(count);

  const { body } = await cli.json(call);
  expect((await cli.run([...call, "--confirm-token", body.error.details.confirm_token])).code).toBe(0);
  expect((await cli.run(["call", "notes_create", "text=typed"], { columns: 80, stdin: "y\n" })).code).toBe(0);
  expect((await cli.run(["call", "notes_create", "text=flag", "--yes"])).code).toBe(0);
  expect(upstream.calls).toHaveLength(count + 3);
});

test("an approval and a missing connection say where to go, and --wait runs the approved call", async () => {
  const agent = await addAgent();
  const cli = await commandLine({ url, apiKey: agent.api_key });
  const rule = { name: "Lists", tool_name: "notes_list", demand: "approval", subject_id: agent.user_id };
  await created("POST /consent-rules", rule);
  const { code, body, stderr } = await cli.json(["call", "notes_list", "--yes"]);
  expect([code, stderr]).toEqual([8, expect.stringContaining(body.error.details.url)]);

  const waiting = cli.start(["call", "notes_list", "--wait"]);
  await waitFor(() => expect(waiting.output().stderr).toContain("An approver decides"));
  const { approval_id } = body.error.details;
  await trpcClient(url, await signIn(url)).mutate("decide_approval", { approval_id, decision: "approve" });
  expect(await waiting.ended).toMatchObject({ code: 0, stdout: expect.stringContaining("Buy milk") });

  const unconnected = await cli.run(["call", "github_get_issue", "owner=a", "repo=b", "issue_number=1"]);
  expect(unconnected).toMatchObject({ code: 9, stderr: expect.stringContaining(`Connect your account at ${url}`) });
});

test("a cut is told, and --whole and --output get everything from one run", async () => {
  const cli = await asOperator();
  const count = upstream.calls.length;
  expect((await cli.json(["call", "notes_rows"])).stderr).toMatch(/is cut: rows has \d+ of 30000 items/);
  const whole = await cli.run(["call", "notes_rows", "--whole"]);
  expect([JSON.parse(whole.stdout), whole.stderr]).toEqual([{ rows }, ""]);

  writeFileSync(join(cli.home, "a-2.png"), "mine");
  expect((await cli.run(["call", "notes_draw", "-o", "a.png"])).code).toBe(0);
  const read = (name) => readFileSync(join(cli.home, name));
  expect(read("a.png").equals(picture)).toBe(true);
  expect([read("a-2.png").toString(), [...read("a-3.png")]]).toEqual(["mine", [1]]);
  expect(upstream.calls).toHaveLength(count + 3);
});

test("control characters reach no terminal, and a pipe can still have the exact text", async () => {
  const cli = await asOperator();
  const text = "\x1b[2Jloud\x9b\u202e";
  expect((await cli.run(["call", "notes_shout"])).stdout).toBe("\\u001b[2Jloud\\u009b\\u202e\n");
  const { body, stdout } = await cli.json(["call", "notes_shout"]);
  expect([body.result, /[^\n -~]/.test(stdout)]).toEqual([text, false]);
  expect((await cli.run(["call", "notes_shout", "-o", "-"])).stdout).toBe(text);
  expect((await cli.run(["call", "notes_shout", "-o", "-"], { columns: 80 })).stdout).not.toContain("\x1b");
});

test("a closed pipe and Ctrl+C end a command without a word", async () => {
  const cli = await asOperator();
  for (const flag of ["--whole", "--output=-"]) {
    const piped = cli.start(["call", "notes_rows", flag]);
    piped.child.stdout.destroy();
    expect(await piped.ended).toMatchObject({ code: 0, stderr: "" });
  }

  const count = upstream.calls.length;
  const slow = cli.start(["call", "notes_wait", "ms=20000"]);
  await waitFor(() => expect(upstream.calls).toHaveLength(count + 1));
  slow.child.kill("SIGINT");
  expect(await slow.ended).toMatchObject({ code: 130, stdout: "", stderr: "" });
});

test("Ctrl+C gives a terminal its cursor back", async () => {
  const slow = (await asOperator()).start(["call", "notes_wait", "ms=20000"], { columns: 80 });
  await waitFor(() => expect(slow.output().stderr).toContain("\x1b[?25l"));
  slow.child.kill("SIGINT");
  expect((await slow.ended).stderr).toContain("\x1b[?25h");
});

test("a call loads no package, and no file but its own", async () => {
  const cli = await asOperator();
  const { code, stderr } = await cli.run(["call", "notes_echo", "message=hi"], { env: { NODE_DEBUG: "esm,module" } });
  const loaded = new Set(stderr.match(/(?<=\/)[\w-]+\.[cm]?js\b/g));
  expect([code, [...loaded]]).toEqual([0, ["toolgate.js", "quick-start.cjs"]]);
});
