// A file leaves out what is the default.

export const unless = <Value>(value: Value, usual: unknown) => (value === usual ? undefined : value);

export function ifAny<Value extends object>(value: Value | undefined): Value | undefined {
  return value && Object.keys(value).length > 0 ? value : undefined;
}
