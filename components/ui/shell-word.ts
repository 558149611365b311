/** Quotes `text` where a shell would read more into it. */
export function shellWord(text: string): string {
  return /^[\w@.+/:,-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
