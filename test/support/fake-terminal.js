// Preloaded into a command, so that its pipes pass for a terminal on any system.
import { WriteStream } from "node:tty";

const columns = Number(new URL(import.meta.url).searchParams.get("columns"));
const { cursorTo, moveCursor, clearLine } = WriteStream.prototype;
for (const stream of [process.stdin, process.stdout, process.stderr])
  Object.assign(stream, { isTTY: true, columns, cursorTo, moveCursor, clearLine });
