import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";

/** Figures side by side, parted by thin lines. `className` sets the grid's columns. */
export function Figures({ className, children }: { className: string; children: ReactNode }) {
  return (
    <div className="@container">
      <div className={clsx("grid gap-px overflow-clip rounded-lg border bg-border", className)}>{children}</div>
    </div>
  );
}

interface FigureProps {
  label: string;
  value: string;
  href: string;
  /** A line of small print, which may hold a link of its own. */
  children?: ReactNode;
}

export function Figure({ label, value, href, children }: FigureProps) {
  return (
    <div className="relative min-w-0 bg-surface px-4 py-3 tabular-nums hover:bg-subtle">
      <Link href={href} prefetch={false} className="block rounded-xs after:absolute after:inset-0">
        <span className="block truncate text-muted">{label}</span>
        <span className="mt-0.5 block truncate text-2xl font-semibold tracking-tight">{value}</span>
      </Link>
      {children && <div className="mt-0.5 text-xs text-muted [&_a]:relative">{children}</div>}
    </div>
  );
}
