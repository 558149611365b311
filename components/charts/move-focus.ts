import type { KeyboardEvent } from "react";

const marksIn = (column: Element) => [...column.querySelectorAll("a")];

/** A plot is one stop for Tab. Inside it, Left and Right go along the axis, and Up and Down through a column's marks. */
export function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const columns = [...event.currentTarget.querySelectorAll("[data-column]:has(a)")].map(marksIn);
  const column = columns.findIndex((marks) => marks.some((mark) => mark === event.target));
  const marks = columns[column] ?? columns.at(-1) ?? [];
  const place = marks.findIndex((mark) => mark === event.target);
  const sameSeriesIn = (others: HTMLElement[] = []) =>
    others.find(({ dataset }) => dataset.series === marks[place]?.dataset.series) ?? others[0];
  const targets: Record<string, HTMLElement | undefined> = {
    ArrowLeft: sameSeriesIn(column < 0 ? marks : columns[column - 1]),
    ArrowRight: sameSeriesIn(columns[column + 1]),
    Home: sameSeriesIn(columns[0]),
    End: sameSeriesIn(columns.at(-1)),
    ArrowUp: marks[place + 1],
    ArrowDown: marks[Math.max(place - 1, 0)],
  };
  if (!Object.hasOwn(targets, event.key)) return;
  event.preventDefault();
  targets[event.key]?.focus();
}
