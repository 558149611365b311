import { useRef, useState, type ComponentProps, type DragEvent } from "react";
import { toastFailure } from "@/components/api/toast-failure";
import { folderOf, isAtOrUnder, joinPath, nameOf } from "../paths";
import { useMove } from "./path-dialogs";

/** The folder that a drop on `target` goes to. Anywhere but on a row, that is the skill's own. */
export const dropFolderAt = (target: EventTarget | null) =>
  (target instanceof Element && target.closest<HTMLElement>("[data-folder]")?.dataset.folder) || "";

/** Moves a row that is dragged, and says which folder it, or a file from outside, would land in. */
export function useTreeDrag() {
  const move = useMove();
  const dragged = useRef<string>(undefined);
  const [dropFolder, setDropFolder] = useState<string>();

  function onDragOver(event: DragEvent) {
    const [from, folder] = [dragged.current, dropFolderAt(event.target)];
    const fits = from
      ? folder !== folderOf(from) && !isAtOrUnder(folder, from)
      : event.dataTransfer.types.includes("Files");
    setDropFolder(fits ? folder : undefined);
    if (fits) event.preventDefault();
  }

  function endDrag() {
    dragged.current = undefined;
    setDropFolder(undefined);
  }

  const dragProps: ComponentProps<"div"> = {
    onDragStart({ target, dataTransfer }) {
      dragged.current = (target as HTMLElement).dataset.path;
      // Dropped into the editor, it types its path.
      dataTransfer.setData("text/plain", dragged.current ?? "");
    },
    onDragEnter: onDragOver,
    onDragOver,
    onDragLeave: ({ currentTarget, relatedTarget }) =>
      currentTarget.contains(relatedTarget as Node) || setDropFolder(undefined),
    onDragEnd: endDrag,
    onDrop(event) {
      const from = dragged.current;
      endDrag();
      if (!from) return;
      event.preventDefault();
      move.mutate({ from, to: joinPath(dropFolderAt(event.target), nameOf(from)) }, { onError: toastFailure });
    },
  };
  return { dropFolder, dragProps };
}
