"use client";

import { Command } from "cmdk";
import { Search } from "lucide-react";
import { Dialog } from "radix-ui";
import { useRef, useState } from "react";
import { useT } from "@/components/i18n/use-t";
import { useReturnFocus } from "@/components/ui/use-return-focus";
import { useCommands } from "./use-commands";

export function CommandMenu({ onClose }: { onClose: () => void }) {
  const t = useT();
  const [text, setText] = useState("");
  const groups = useCommands(text.trim());
  const returnFocus = useReturnFocus();
  // It runs once the focus is back, so that it can move the focus on, and a dialog that it opens returns it there.
  const chosen = useRef<() => void>(undefined);

  // Results arrive after the typing, so the selection falls back to the first one that there is.
  const [pointedId, setPointedId] = useState<string>();
  const ids = groups.flatMap((group) => group.commands.map((command) => command.id));
  const selectedId = ids.find((id) => id === pointedId) ?? ids[0] ?? "";

  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="fixed inset-0 z-40 bg-scrim" />
        <Dialog.Content
          aria-describedby={undefined}
          onCloseAutoFocus={(event) => {
            returnFocus(event);
            chosen.current?.();
          }}
          className="fixed inset-x-3 top-[14vh] z-40 mx-auto max-w-xl animate-enter overflow-clip rounded-xl border bg-raised shadow-overlay"
        >
          <Dialog.Title className="sr-only">{t("Command menu")}</Dialog.Title>
          {/* The vim bindings would take Ctrl+K, which closes the menu. */}
          <Command
            label={t("Search")}
            shouldFilter={false}
            vimBindings={false}
            loop
            value={selectedId}
            onValueChange={setPointedId}
          >
            <div className="flex items-center gap-2.5 border-b px-4">
              <Search className="size-4 text-muted" />
              <Command.Input
                value={text}
                onValueChange={setText}
                maxLength={200}
                placeholder={t("Search pages, tools, skills and more")}
                className="h-12 min-w-0 flex-1 text-base outline-none placeholder:text-muted"
              />
            </div>
            {ids.length === 0 && (
              <p role="status" className="py-8 text-center text-muted">
                {t("No matches.")}
              </p>
            )}
            <Command.List
              hidden={ids.length === 0}
              className="max-h-[min(26rem,60vh)] scroll-py-2 overflow-y-auto p-1.5"
            >
              {groups.map(({ heading, commands }) => (
                <Command.Group
                  key={heading}
                  heading={<div className="px-2.5 pt-2 pb-1 text-xs text-muted">{heading}</div>}
                >
                  {commands.map(({ id, label, detail, icon: Icon, run }) => (
                    <Command.Item
                      key={id}
                      value={id}
                      onSelect={() => {
                        chosen.current = run;
                        onClose();
                      }}
                      className="flex h-9 cursor-pointer items-center gap-2.5 rounded-md px-2.5 aria-selected:bg-hover"
                    >
                      <Icon className="size-4 shrink-0 text-muted" />
                      <span className="truncate">{label}</span>
                      {detail && <span className="min-w-0 flex-1 truncate text-muted">{detail}</span>}
                    </Command.Item>
                  ))}
                </Command.Group>
              ))}
            </Command.List>
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
