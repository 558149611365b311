/** A filter for text that a person typed. Prisma's own `contains` takes `%` and `_` in it for wildcards. */
export const containing = (text: string) => ({ contains: text.replaceAll(/[\\%_]/g, "\\$&") });
