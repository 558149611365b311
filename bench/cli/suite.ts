import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { inProject } from "@/scripts/lib/project";
import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import type { Options } from "../options";
import { describeMachine, formatGoal, formatNumber, formatTable, type Column } from "../report";
import { median } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { createDataFolder, launchToolgate } from "../targets/toolgate";

const runsPerRound = 20;
const ratioGoal = 3;
const bin = inProject("bin", "toolgate.js");

interface Row {
  label: string;
  args: string[];
  /** What its output must hold. */
  expected: string;
  samplesMs: number[];
}

/** How long a command takes from its start to its exit, against Node alone. */
export async function runCliSuite({ rounds }: Pick<Options, "rounds">): Promise<void> {
  await prepare(serverSteps);
  const { origin, agent } = await launchToolgate((await startUpstream()).endpoint.url);
  // None of this shell's variables: NODE_EXTRA_CA_CERTS, for one, slows every start of Node and flatters the ratio.
  const env = { NODE_ENV: "production", TOOLGATE_CONFIG_DIR: createDataFolder() } as const;
  const run = (args: string[]) => promisify(execFile)(process.execPath, args, { env });
  const login = run([bin, "login", origin.replace("127.0.0.1", "localhost"), "--with-key"]);
  login.child.stdin?.end(agent.api_key);
  await login;

  const command = (expected: string, ...words: string[]): Row => {
    return { label: `toolgate ${words.join(" ")}`, args: [bin, ...words], expected, samplesMs: [] };
  };
  const node: Row = { label: "node -e 0", args: ["-e", "0"], expected: "", samplesMs: [] };
  const calls = ['{"message":"hello"}', "message=hello"].map((args) => command("hello", "call", "up_echo", args));
  const rows = [node, ...calls, command("up_echo", "search", "echo"), command("github", "list-services")];
  // In turns, so that a change in the machine's load meets them all.
  for (let turn = 0; turn < rounds * runsPerRound; turn++) {
    for (const { label, args, expected, samplesMs } of rows) {
      const startedAt = performance.now();
      const { stdout } = await run(args);
      samplesMs.push(performance.now() - startedAt);
      if (!stdout.includes(expected)) throw new ScriptError(`${label} printed ${stdout}`);
    }
  }

  const ratioOf = ({ samplesMs }: Row) => median(samplesMs) / median(node.samplesMs);
  const columns: Column<Row>[] = [
    ["Command", ({ label }) => label],
    ["Takes ms", ({ samplesMs }) => formatNumber(median(samplesMs), 1)],
    ["Against Node", (row) => `${formatNumber(ratioOf(row), 2)}×`],
  ];
  const ratio = Math.max(...calls.map(ratioOf));
  const report = [
    describeMachine(),
    `Each figure is the median of ${rounds * runsPerRound} runs.`,
    "",
    ...formatTable(columns, rows),
    "",
    formatGoal(
      `A call takes ${formatNumber(ratio, 2)}× as long as Node alone`,
      `at most ${ratioGoal}×`,
      ratio <= ratioGoal,
    ),
  ];
  console.log(`\n${report.join("\n")}`);
}
