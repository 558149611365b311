import { useState } from "react";

/** While there is a `reason`, answers the value that it first had with that reason, however the value changes. */
export function useHeld<Value>(value: Value | undefined, reason: string | undefined): Value | undefined {
  const [held, setHeld] = useState<{ value: Value; reason: string }>();
  if (held && held.reason === reason) return held.value;
  const next = reason === undefined || value === undefined ? undefined : { value, reason };
  if (next ?? held) setHeld(next);
  return value;
}
