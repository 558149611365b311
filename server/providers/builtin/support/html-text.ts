import { once } from "node:events";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { E_TIMEOUT, Mutex, withTimeout } from "async-mutex";
import { systemCodeOf } from "@/server/platform/errors";
import type { Deadline } from "@/server/platform/outbound/exchange";
import type { HtmlStyle } from "./html-converters";

// Nesting is what costs time. More than this goes to a thread, so that no other caller waits for it.
const isSmall = (html: string) => html.length <= 8000 && html.split("<").length <= 50;
const [conversionMs, idleMs, heapMegabytes] = [5000, 30_000, 256];

const turns = new Mutex();
let worker: Worker | undefined;
let idleTimer: NodeJS.Timeout | undefined;

/** The text of HTML that a stranger wrote, or nothing if reading it takes too much time or memory. */
export async function htmlToText(html: string, style: HtmlStyle, deadline: Deadline): Promise<string | undefined> {
  if (isSmall(html)) {
    const { convertHtml } = await import("./html-converters");
    await yieldToOthers();
    return convertHtml(html, style);
  }
  const msLeft = () => Math.max(1, Math.ceil(deadline.at - performance.now()));
  try {
    const inTime = withTimeout(turns, msLeft());
    return await inTime.runExclusive(() => convertInThread(html, style, Math.min(conversionMs, msLeft())));
  } catch (error) {
    if (error === E_TIMEOUT || /^(ABORT_ERR|ERR_WORKER_OUT_OF_MEMORY)$/.test(systemCodeOf(error) ?? "")) return;
    throw error;
  }
}

async function convertInThread(html: string, style: HtmlStyle, timeoutMs: number): Promise<string | undefined> {
  clearTimeout(idleTimer);
  worker ??= new Worker(new URL("./html-text.worker.js", import.meta.url), {
    resourceLimits: { maxOldGenerationSizeMb: heapMegabytes },
  });
  worker.postMessage([html, style]);
  try {
    const [text] = (await once(worker, "message", { signal: AbortSignal.timeout(timeoutMs) })) as [string | undefined];
    worker.unref();
    idleTimer = setTimeout(endThread, idleMs).unref();
    return text;
  } catch (error) {
    endThread();
    throw error;
  }
}

function endThread(): void {
  // It may still run out of memory while it ends, and an error that nobody hears would end the process.
  void worker?.on("error", () => undefined).terminate();
  worker = undefined;
}
