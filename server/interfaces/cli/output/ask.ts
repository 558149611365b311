import { exitCodes } from "../failure";
import { printable } from "./print";

/** Whether a person can see a question and answer it. */
export const canAsk = () => process.stdin.isTTY && process.stderr.isTTY;

async function ask(question: string, isSecret: boolean): Promise<string> {
  const { createInterface } = await import("node:readline");
  // With no output, it echoes nothing.
  const lines = createInterface({
    input: process.stdin,
    output: isSecret ? undefined : process.stderr,
    terminal: true,
  });
  lines.on("SIGINT", () => process.exit(exitCodes.interrupted));
  if (isSecret) process.stderr.write(question);
  const answer = await new Promise<string>((resolve) => {
    lines.once("close", () => resolve("")).question(question, resolve);
  });
  lines.close();
  if (isSecret) process.stderr.write("\n");
  return answer.trim();
}

/** Anything but a yes is a no. */
export const askYesOrNo = async (question: string) =>
  /^y(es)?$/i.test(await ask(`${printable(question)} [y/N] `, false));

export const askSecret = (label: string) => ask(`${label}: `, true);
