"use client";

import { defaultRangeExtractor, useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ChevronDown, ChevronRight, FileCode, FileImage, FileText } from "lucide-react";
import { useEffect, useId, type KeyboardEvent, type RefObject } from "react";
import { useT } from "@/components/i18n/use-t";
import { useDrafts } from "../drafts";
import { folderOf, isAtOrUnder, isImage, isMarkdown, nameOf, skillFile } from "../paths";
import { useWorkspace } from "../workspace";
import type { FileCommand } from "./file-actions";
import { useTreeDrag } from "./use-tree-drag";
import type { TreeRow } from "./use-tree-rows";

const rowHeight = 28;
const rowsPerPageKey = 15;

interface FileTreeProps {
  ref: RefObject<HTMLDivElement | null>;
  rows: TreeRow[];
  /** For the row at the cursor. */
  commands: FileCommand[];
}

/** Only the rows in view exist, so the focus stays on the tree itself, which points at its cursor's row. */
export function FileTree({ ref, rows, commands }: FileTreeProps) {
  const t = useT();
  const { skillId, canEdit, params, expanded, toggleFolder, cursor, setCursor, openFile } = useWorkspace();
  const drafts = useDrafts(skillId);
  const { dropFolder, dragProps } = useTreeDrag();
  const id = useId();
  const at = rows.findIndex(({ path }) => path === cursor);

  // eslint-disable-next-line react-hooks/incompatible-library -- nothing that it returns is memoized
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => ref.current,
    estimateSize: () => rowHeight,
    rangeExtractor: (range) => [...new Set([...defaultRangeExtractor(range), Math.max(at, 0)])].sort((a, b) => a - b),
    initialRect: { width: 0, height: 30 * rowHeight },
    overscan: 10,
    paddingEnd: rowHeight,
  });
  const shown = virtualizer.getVirtualItems().flatMap(({ index }) => (rows[index] ? { index, row: rows[index] } : []));

  const loadMore = shown.find(({ row }) => row.loadMore)?.row.loadMore;
  useEffect(() => loadMore?.(), [loadMore]);

  const hasCursorRow = at >= 0;
  useEffect(() => {
    if (hasCursorRow) ref.current?.querySelector("[data-cursor]")?.scrollIntoView({ block: "nearest" });
  }, [ref, cursor, hasCursorRow]);

  const activate = ({ type, path }: TreeRow, to?: object) =>
    type === "folder" ? toggleFolder(path) : openFile(path, to);

  function actionOf(keys: string): (() => void) | undefined {
    const row = rows[at];
    const goTo = (index: number) => () => setCursor(rows[Math.max(0, Math.min(index, rows.length - 1))]?.path ?? "");
    const moves: Record<string, () => void> = {
      ArrowDown: goTo(at + 1),
      ArrowUp: goTo(at - 1),
      PageDown: goTo(at + rowsPerPageKey),
      PageUp: goTo(at - rowsPerPageKey),
      Home: goTo(0),
      End: goTo(rows.length),
    };
    if (row) {
      const isOpen = expanded.has(row.path);
      moves.Enter = () => activate(row, {});
      moves[" "] = () => activate(row);
      moves.ArrowLeft = () => (isOpen ? activate(row) : setCursor(folderOf(row.path) || row.path));
      if (row.type === "folder") moves.ArrowRight = isOpen ? goTo(at + 1) : () => activate(row);
    }
    return moves[keys] ?? commands.find((command) => command.keys === keys)?.run;
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.altKey || (event.metaKey && event.key !== "Backspace")) return;
    const key = event.key === "Backspace" ? "Delete" : event.key.length === 1 ? event.key.toUpperCase() : event.key;
    const action = actionOf(event.shiftKey ? `Shift+${key}` : key);
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    <div
      ref={ref}
      role="tree"
      aria-label={t("Files")}
      aria-activedescendant={hasCursorRow ? `${id}-${at}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onPointerDown={({ target }) =>
        setCursor((target as Element).closest<HTMLElement>("[data-path]")?.dataset.path ?? "")
      }
      {...(canEdit && dragProps)}
      className={clsx(
        "group min-h-0 flex-1 overflow-y-auto select-none",
        hasCursorRow ? "outline-none" : "focus-visible:-outline-offset-2",
        dropFolder === "" && "bg-accent-soft",
        !canEdit && "mt-1",
      )}
    >
      <div role="none" className="relative" style={{ height: virtualizer.getTotalSize() }}>
        {shown.map(({ index, row }) => {
          const { type, path, level } = row;
          const isOpen = type === "folder" ? expanded.has(path) : undefined;
          const isLit = dropFolder === undefined ? path === params.file : isAtOrUnder(path, dropFolder);
          return (
            <div
              key={path}
              id={`${id}-${index}`}
              role="treeitem"
              aria-level={level}
              aria-posinset={row.position}
              aria-setsize={row.siblingCount}
              aria-expanded={isOpen}
              aria-selected={path === params.file}
              aria-description={drafts.has(path) ? t("Unsaved") : undefined}
              data-path={path}
              data-folder={type === "folder" ? path : folderOf(path)}
              data-cursor={index === at || undefined}
              title={path}
              draggable={canEdit && path !== skillFile}
              onClick={() => activate(row)}
              style={{ top: index * rowHeight, height: rowHeight, paddingLeft: level * 12 }}
              className={clsx(
                "absolute inset-x-0 flex cursor-pointer items-center gap-1.5 pr-3 -outline-offset-2 outline-accent-text group-focus-visible:data-cursor:outline-2",
                isLit ? "bg-accent-soft text-accent-text" : "hover:bg-hover data-cursor:bg-hover",
              )}
            >
              <RowIcon path={path} isOpen={isOpen} />
              <span className="flex-1 truncate">{nameOf(path)}</span>
              {drafts.has(path) && <span className="size-2 shrink-0 rounded-full bg-warning" />}
            </div>
          );
        })}
      </div>
    </div>
  );
}

function RowIcon({ path, isOpen }: { path: string; isOpen?: boolean }) {
  const className = "size-4 shrink-0 text-muted";
  if (isOpen !== undefined)
    return isOpen ? <ChevronDown className={className} /> : <ChevronRight className={className} />;
  if (isImage(path)) return <FileImage className={className} />;
  return isMarkdown(path) || path.endsWith(".txt") ? (
    <FileText className={className} />
  ) : (
    <FileCode className={className} />
  );
}
