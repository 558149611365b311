import clsx from "clsx";
import Link from "next/link";
import type { ComponentProps } from "react";

export function TextLink({ className, ...props }: ComponentProps<typeof Link>) {
  return (
    <Link
      prefetch={false}
      className={clsx(
        "rounded-xs underline decoration-border-strong underline-offset-3 hover:text-accent-text hover:decoration-current",
        className,
      )}
      {...props}
    />
  );
}
