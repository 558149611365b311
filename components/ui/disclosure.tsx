"use client";

import { useState, type ReactNode } from "react";

interface DisclosureProps {
  summary: ReactNode;
  initiallyOpen?: boolean;
  /** Names something inside that must be seen. Each new one opens it, and none closes it. */
  opensFor?: string;
  children: ReactNode;
}

/** Renders its content only while it is open, so that may be large or contain itself. */
export function Disclosure({ summary, initiallyOpen = false, opensFor, children }: DisclosureProps) {
  const [isOpen, setOpen] = useState(initiallyOpen);
  const [openedFor, setOpenedFor] = useState<string>();
  if (opensFor !== openedFor) {
    setOpenedFor(opensFor);
    if (opensFor !== undefined) setOpen(true);
  }
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)} className="min-w-0">
      <summary className="w-fit rounded-xs py-0.5 text-muted hover:text-text">{summary}</summary>
      {isOpen && <div className="mt-2 flex flex-col gap-4">{children}</div>}
    </details>
  );
}
