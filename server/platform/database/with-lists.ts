/** The arguments for `$queryRaw`, in which an array, which must not be empty, stands for a list of parameters. */
export function withLists(given: TemplateStringsArray, ...values: unknown[]): [TemplateStringsArray, ...unknown[]] {
  const texts = given.flatMap((text, index) => {
    const value = values[index];
    return Array.isArray(value) ? [text, ...value.slice(1).map(() => ", ")] : text;
  });
  return [Object.assign(texts, { raw: texts }), ...values.flat()];
}
