"use client";

import { fromEvent, type FileWithPath } from "file-selector";
import { FilePlus, FolderPlus, FolderUp, PencilLine, Trash2, Upload, type LucideIcon } from "lucide-react";
import { createContext, use, useRef, useState, type ReactNode } from "react";
import { toast } from "sonner";
import { useT } from "@/components/i18n/use-t";
import { usePageDrop } from "../list/use-page-drop";
import { folderOf, skillFile } from "../paths";
import type { Entry } from "../skill-types";
import { useWorkspace } from "../workspace";
import { CreateDialog, DeleteDialog, MoveDialog } from "./path-dialogs";
import { UploadDialog, useUpload } from "./upload";
import { dropFolderAt } from "./use-tree-drag";

export interface FileCommand {
  label: string;
  icon: LucideIcon;
  /** While the tree has the focus. */
  keys?: string;
  run: () => void;
}

const CommandsContext = createContext<{ commandsFor: (entry?: Entry) => FileCommand[] }>({ commandsFor: () => [] });

export const useFileActions = () => use(CommandsContext);

/** Holds the commands that change the files, with their dialogs, and takes files dropped anywhere on the page. */
export function FileActionsProvider({ children }: { children: ReactNode }) {
  const t = useT();
  const { canEdit } = useWorkspace();
  const [dialog, setDialog] = useState<ReactNode>();
  const close = () => setDialog(undefined);
  const upload = useUpload();
  const picker = useRef<HTMLInputElement>(null);
  const pickedFolder = useRef("");

  function uploadFrom(event: Event, folder: string): Promise<void> {
    return fromEvent(event).then(
      (files) => upload.start(files as FileWithPath[], folder),
      () => void toast.error(t("The browser couldn't read those files. Choose them with Upload files instead.")),
    );
  }

  usePageDrop((event) => {
    if (!canEdit) toast.error(t("You can only read this skill. Ask its owner to let you edit it."));
    else if (upload.state) toast.error(t("Finish this upload first, then drop them again."));
    else void uploadFrom(event, dropFolderAt(event.target));
  });

  function pick(folder: string, picksFolder: boolean) {
    pickedFolder.current = folder;
    picker.current?.toggleAttribute("webkitdirectory", picksFolder);
    picker.current?.click();
  }

  function commandsFor(entry?: Entry): FileCommand[] {
    if (!canEdit) return [];
    const folder = entry?.type === "folder" ? entry.path : folderOf(entry?.path ?? "");
    const create = (type: Entry["type"]) => () =>
      setDialog(<CreateDialog type={type} folder={folder} onClose={close} />);
    const commands: FileCommand[] = [
      { label: t("New file"), icon: FilePlus, keys: "N", run: create("file") },
      { label: t("New folder"), icon: FolderPlus, keys: "Shift+N", run: create("folder") },
      { label: t("Upload files"), icon: Upload, keys: "U", run: () => pick(folder, false) },
      { label: t("Upload folder"), icon: FolderUp, keys: "Shift+U", run: () => pick(folder, true) },
    ];
    if (!entry || entry.path === skillFile) return commands;
    return [
      ...commands,
      {
        label: t("Rename or move"),
        icon: PencilLine,
        keys: "F2",
        run: () => setDialog(<MoveDialog entry={entry} onClose={close} />),
      },
      {
        label: t("Delete"),
        icon: Trash2,
        keys: "Delete",
        run: () => setDialog(<DeleteDialog entry={entry} onClose={close} />),
      },
    ];
  }

  return (
    <CommandsContext value={{ commandsFor }}>
      {children}
      {dialog}
      <UploadDialog {...upload} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        // Emptied first, so that the same file can be chosen twice.
        onClick={({ currentTarget }) => (currentTarget.value = "")}
        onChange={({ nativeEvent }) => void uploadFrom(nativeEvent, pickedFolder.current)}
      />
    </CommandsContext>
  );
}
