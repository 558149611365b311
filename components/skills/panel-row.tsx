import type { ComponentProps, ReactNode } from "react";

export function PanelRow(props: ComponentProps<"button">) {
  return (
    <button
      type="button"
      className="block w-full px-3 py-1 text-left hover:bg-hover focus-visible:-outline-offset-2 aria-[current=true]:bg-accent-soft"
      {...props}
    />
  );
}

export function PanelNote({ children }: { children: ReactNode }) {
  return (
    <p role="status" className="px-3 py-2 text-xs text-muted">
      {children}
    </p>
  );
}

/** Rows under a heading for each file. */
export function RowsByFile<Item extends { path: string }>(props: {
  items: Item[];
  row: (item: Item, key: number) => ReactNode;
}) {
  return [...new Set(props.items.map(({ path }) => path))].map((path) => (
    <div key={path} role="group" aria-label={path} className="pb-2">
      <p className="px-3 py-1 text-xs font-medium wrap-anywhere">{path}</p>
      {props.items.filter((item) => item.path === path).map(props.row)}
    </div>
  ));
}
