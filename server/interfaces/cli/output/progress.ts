import { printable } from "./print";

/** Work that ends sooner shows nothing, and loads nothing. */
const quietMs = 300;

/** Shows a spinner on a terminal while `work` lasts. `work` must print nothing, and may change the label. */
export async function withProgress<T>(label: string, work: (relabel: (label: string) => void) => Promise<T>) {
  if (!process.stderr.isTTY) return work(() => undefined);
  let text = "";
  let spinner: { text: string; stop(): unknown } | undefined;
  let isDone = false;
  const relabel = (next: string) => {
    text = printable(next);
    if (spinner) spinner.text = text;
  };
  const stop = () => {
    isDone = true;
    spinner?.stop();
  };
  relabel(label);
  // Or Ctrl+C would leave the cursor hidden.
  process.once("exit", stop);
  const timer = setTimeout(() => {
    void import("yocto-spinner").then(({ default: createSpinner }) => {
      if (!isDone) spinner = createSpinner({ text }).start();
    });
  }, quietMs);
  try {
    return await work(relabel);
  } finally {
    clearTimeout(timer);
    process.off("exit", stop);
    stop();
  }
}
