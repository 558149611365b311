import type { startStandIn } from "./stand-in";

type Call = Awaited<ReturnType<typeof startStandIn>>["call"];

/** The same `call`, whose `lines` leave out the base path, and the long `fields` that Google's requests end in. */
export function withShortLines(call: Call, basePath: string): Call {
  const shorten = (line: string) => line.replace(` ${basePath}/`, " /").replace(/[?&]fields=[^&]*$/, "");
  return async (...given) => {
    const called = await call(...given);
    return { ...called, lines: called.lines.map(shorten) };
  };
}
