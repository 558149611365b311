import { expect, vi } from "vitest";
import type { RestClient } from "./clients";
import { textResult, type FakeTool } from "./mcp-upstream";

interface SeenStep {
  tool: string;
  run?: string;
  step?: number;
  [argument: string]: unknown;
}

/** Patient enough for a busy machine, and for a dead replica's lease to end. */
export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, 25_000);

/** `read` and `write` echo their arguments. A call whose `hold` is its `step` waits, the first time, until released. */
export function runTools() {
  const seen: SeenStep[] = [];
  const held: (() => void)[] = [];
  const echo = (tool: string) => async (args: Record<string, unknown>) => {
    const isFirst = !seen.some(({ run, step }) => run === args.run && step === args.step);
    seen.push({ ...args, tool });
    if (args.step !== undefined && args.hold === args.step && isFirst)
      await new Promise<void>((resolve) => held.push(resolve));
    return textResult(JSON.stringify(args));
  };
  const tools: FakeTool[] = [
    { name: "read", readOnly: true, run: echo("read") },
    {
      name: "write",
      inputSchema: { type: "object", properties: { run: {}, hold: {}, step: { type: "integer" }, after: {} } },
      run: echo("write"),
    },
    { name: "broken", readOnly: true, run: () => ({ ...textResult("The shelf is empty"), isError: true }) },
    {
      name: "rows",
      readOnly: true,
      run: ({ count }) =>
        textResult(
          JSON.stringify({ rows: Array.from({ length: Number(count) }, (_, id) => ({ id, name: `Row ${id}` })) }),
        ),
    },
  ];
  return {
    tools,
    seen,
    /** The steps of one run that arrived, in order. */
    stepsOf: (run: string, tool?: string) =>
      seen.filter((call) => call.run === run && (!tool || call.tool === tool)).map(({ step }) => step),
    untilHeld: (count = 1) => eventually(() => expect(held).toHaveLength(count)),
    release: () => held.splice(0).forEach((resolve) => resolve()),
  };
}

/** Steps that take the inputs `run` and `hold`, each wired to the one before. */
export const chainOf = (service: string, tools: string[]) =>
  tools.map((tool, index) => ({
    tool_name: `${service}_${tool}`,
    arguments: {
      ...{ run: "{{inputs.run}}", hold: "{{inputs.hold}}", step: index + 1 },
      ...(index > 0 && { after: `{{steps.${index}.result.step}}` }),
    },
  }));

/** A run's answer, once its status is that. */
export const untilStatus = (rest: RestClient, id: string, status: string) =>
  eventually(async () => {
    const { body } = await rest(`GET /workflows/executions/${id}?wait_seconds=1`);
    expect(body.status, JSON.stringify(body)).toBe(status);
    return body;
  });
