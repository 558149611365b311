export const epochSeconds = (time: string) => Math.floor(Date.parse(time) / 1000);

/** In UTC, to the second. Nothing for what is no time. */
export const isoTime = (milliseconds: number) =>
  (new Date(milliseconds).toJSON() as string | null)?.replace(/\.\d+Z$/, "Z");
