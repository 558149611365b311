"use client";

import { useId, type ComponentProps } from "react";
import { Input } from "./input";

export const browserZone = () => new Intl.DateTimeFormat().resolvedOptions().timeZone;

export function TimeZoneInput(props: ComponentProps<"input">) {
  const listId = useId();
  return (
    <>
      <Input list={listId} {...props} />
      <datalist id={listId}>
        {Intl.supportedValuesOf("timeZone").map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </>
  );
}
