"use client";

import { LoaderCircle, type LucideIcon } from "lucide-react";
import Link, { useLinkStatus } from "next/link";
import { usePathname } from "next/navigation";
import { OpenAlertCount } from "@/components/alerts/open-count";
import { WaitingCount } from "@/components/approvals/waiting-count";
import { OpenReportCount } from "@/components/feedback/open-count";
import { useT } from "@/components/i18n/use-t";
import { pages, sections } from "./destinations";
import { useViewer } from "./viewer";

/** Keeps the current link clear of the shadow at the list's end, and shows that more follow. */
const margin = 32;

/** An admin's list is longer than a small window. `scrollIntoView` would also move the page, and where Tab starts. */
function bringIntoView(link: HTMLElement, list: HTMLElement): void {
  const [inner, outer] = [link.getBoundingClientRect(), list.getBoundingClientRect()];
  list.scrollBy(
    Math.max(0, inner.right - outer.right + margin) + Math.min(0, inner.left - outer.left - margin),
    Math.max(0, inner.bottom - outer.bottom + margin) + Math.min(0, inner.top - outer.top - margin),
  );
}

/** The counts beside links arrive later, and on a phone they push the links after them along. */
function keepInView(link: HTMLElement | null) {
  const list = link?.closest("nav");
  if (!link || !list) return;
  const observer = new ResizeObserver(() => bringIntoView(link, list));
  for (const section of list.children) observer.observe(section);
  return () => observer.disconnect();
}

export function Navigation() {
  const t = useT();
  const { may } = useViewer();
  // A tool's page belongs to its service's.
  const path = `${usePathname()}/`.replace(/^\/tools\/(?=.)/, "/services/");
  // A page is listed after the one whose address it extends.
  const current = pages.findLast(({ href }) => (path === "//" ? href === "/" : path.startsWith(`${href}/`)));
  const visible = sections
    .map(({ heading, pages: all }) => ({
      heading: heading && t(heading),
      links: all.filter((page) => may(page.action)),
    }))
    .filter(({ links }) => links.length > 0);
  return (
    <nav
      aria-label={t("Main")}
      className="flex gap-0.5 overflow-auto max-md:order-last max-md:w-full md:flex-1 md:flex-col md:gap-3 md:scroll-hints"
    >
      {visible.map(({ heading = "", links }) => (
        <div key={heading} className="flex gap-0.5 md:flex-col">
          {heading && <p className="px-2.5 pb-1 text-xs text-muted max-md:hidden">{heading}</p>}
          {links.map(({ href, label, icon }) => (
            <Link
              key={href}
              href={href}
              prefetch={false}
              ref={href === current?.href ? keepInView : undefined}
              aria-current={href === current?.href ? "page" : undefined}
              className="relative flex h-8 shrink-0 md:h-7 items-center gap-2.5 rounded-md px-2.5 font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-text aria-[current]:bg-hover aria-[current]:text-text"
            >
              <LinkIcon icon={icon} />
              {t(label)}
              {href === "/approvals" && <WaitingCount />}
              {href === "/alerts" && <OpenAlertCount />}
              {href === "/reports" && <OpenReportCount />}
            </Link>
          ))}
        </div>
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
