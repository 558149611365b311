"use client";

import { LoaderCircle, type LucideIcon } from "lucide-react";
import Link, { useLinkStatus } from "next/link";
import { usePathname } from "next/navigation";
import { pages } from "./destinations";
import { useViewer } from "./viewer";

export function Navigation() {
  const { may } = useViewer();
  const section = `/${usePathname().split("/")[1] ?? ""}`;
  return (
    <nav
      aria-label="Main"
      className="flex gap-0.5 max-md:order-last max-md:w-full max-md:flex-wrap md:flex-1 md:flex-col"
    >
      {pages
        .filter((page) => may(page.action))
        .map(({ href, label, icon }) => (
          <Link
            key={href}
            href={href}
            prefetch={false}
            aria-current={href === section ? "page" : undefined}
            className="flex h-8 items-center gap-2.5 rounded-md px-2.5 font-medium text-muted hover:text-text aria-[current]:bg-hover aria-[current]:text-text"
          >
            <LinkIcon icon={icon} />
            {label}
          </Link>
        ))}
    </nav>
  );
}

/** A page arrives whole, with its data, so the wait for it shows here. */
function LinkIcon({ icon: Icon }: { icon: LucideIcon }) {
  const { pending } = useLinkStatus();
  return pending ? (
    <LoaderCircle className="size-4 animate-spin max-md:hidden" />
  ) : (
    <Icon className="size-4 max-md:hidden" />
  );
}
