"use client";

import clsx from "clsx";
import { useId, useState, type ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { moveFocus } from "./move-focus";
import { percentOf } from "./percent";

export interface PlotColumn {
  marks: ReactNode;
  /** Shown beside the column while it has the pointer or the focus. */
  readout: ReactNode;
}

export function PlotColumns({ label, columns }: { label: string; columns: PlotColumn[] }) {
  const t = useT();
  const [active, setActive] = useState(-1);
  const hintId = useId();
  const readout = columns[active]?.readout;
  const side =
    active < columns.length / 2
      ? { left: `min(${percentOf(active + 1, columns.length)}% + 0.5rem, 100% - 13rem)` }
      : { right: `min(${percentOf(columns.length - active, columns.length)}% + 0.5rem, 100% - 13rem)` };
  return (
    <div
      role="group"
      aria-label={label}
      aria-describedby={hintId}
      tabIndex={0}
      onKeyDown={(event) => (event.key === "Escape" ? setActive(-1) : moveFocus(event))}
      onPointerLeave={() => setActive(-1)}
      onBlur={() => setActive(-1)}
      className="group/plot absolute inset-0 flex rounded-xs"
    >
      {columns.map(({ marks }, index) => (
        <div
          key={index}
          data-column
          onPointerEnter={() => setActive(index)}
          onFocus={() => setActive(index)}
          className={clsx("relative min-w-0 flex-1", index === active && "bg-text/5")}
        >
          {marks}
        </div>
      ))}
      <p
        id={hintId}
        className="absolute top-1 left-1 z-10 hidden rounded bg-text px-2 py-1 text-xs text-surface group-focus-visible/plot:block"
      >
        {t("Arrow keys move between the marks, and Enter opens one.")}
      </p>
      {readout && (
        <div
          aria-hidden
          style={side}
          className="pointer-events-none absolute top-0 z-10 w-52 rounded-md border bg-raised px-2.5 py-2 text-xs shadow-overlay"
        >
          {readout}
        </div>
      )}
    </div>
  );
}
