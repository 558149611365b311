import { parseAsBoolean, useQueryState } from "nuqs";

/** Whether the page's "create" dialog is open. It is `?new=true`, so a link or the command menu can open it. */
export function useCreateDialog(param = "new") {
  const [isOpen, setOpen] = useQueryState(param, parseAsBoolean.withDefault(false));
  return { isOpen, open: () => void setOpen(true), close: () => void setOpen(null) };
}
