"use client";

import { Ellipsis } from "lucide-react";
import { ContextMenu, DropdownMenu } from "radix-ui";
import { useRef } from "react";
import { failureOf } from "@/components/api/failure";
import { useT } from "@/components/i18n/use-t";
import { Button, IconButton } from "@/components/ui/button";
import { Menu, menuItemClass, menuPanelClass } from "@/components/ui/menu";
import { Notice } from "@/components/ui/notice";
import { useWorkspace } from "../workspace";
import { useFileActions } from "./file-actions";
import { FileTree } from "./file-tree";
import { useTreeRows } from "./use-tree-rows";

export function FilesPanel() {
  const t = useT();
  const { canEdit, cursor } = useWorkspace();
  const { rows, failed } = useTreeRows();
  const tree = useRef<HTMLDivElement>(null);
  const commands = useFileActions().commandsFor(rows.find(({ path }) => path === cursor));

  const menuItems = (Item: typeof ContextMenu.Item) =>
    commands.map(({ label, icon: Icon, keys, run }) => (
      <Item
        key={label}
        className={menuItemClass}
        onSelect={() => {
          // A dialog gives the focus back to what had it, and the menu will be gone by then.
          tree.current?.focus();
          run();
        }}
      >
        <Icon className="size-4 text-muted" />
        <span className="flex-1">{label}</span>
        <span aria-hidden className="text-xs text-muted">
          {keys}
        </span>
      </Item>
    ));

  return (
    <>
      {canEdit && (
        <div className="flex h-9 shrink-0 items-center gap-0.5 px-1.5">
          {commands.slice(0, 3).map(({ label, icon, run }) => (
            <IconButton key={label} icon={icon} label={label} onClick={run} />
          ))}
          <Menu trigger={<IconButton icon={Ellipsis} label={t("File actions")} className="ml-auto" />}>
            {menuItems(DropdownMenu.Item)}
          </Menu>
        </div>
      )}
      {failed && (
        <Notice tone="warning" action={<Button onClick={() => void failed.refetch()}>{t("Try again")}</Button>}>
          {failureOf(failed.error).message}
        </Notice>
      )}
      <ContextMenu.Root modal={false}>
        <ContextMenu.Trigger disabled={commands.length === 0} className="flex min-h-0 flex-1 flex-col">
          <FileTree ref={tree} rows={rows} commands={commands} />
        </ContextMenu.Trigger>
        <ContextMenu.Content collisionPadding={8} className={menuPanelClass}>
          {menuItems(ContextMenu.Item)}
        </ContextMenu.Content>
      </ContextMenu.Root>
    </>
  );
}
