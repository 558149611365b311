/** A failure whose message says all there is to say. */
export class ScriptError extends Error {}

/**
 * Runs a script's body, and reports a `ScriptError` without a stack trace.
 * @param {() => Promise<void>} body
 */
export async function runScript(body) {
  try {
    await body();
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(error.message);
    process.exit(1);
  }
}
