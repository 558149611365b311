import clsx from "clsx";
import Link from "next/link";
import type { ComponentProps } from "react";

/** A table of figures would be all underlines, so these show theirs only under the pointer. */
export function CellLink({ className, ...props }: ComponentProps<typeof Link>) {
  return (
    <Link prefetch={false} className={clsx("rounded-xs underline-offset-3 hover:underline", className)} {...props} />
  );
}
