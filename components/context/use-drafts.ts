import { useState } from "react";
import type { ContextDocument } from "./context-params";

export const idOf = ({ layer, name }: Pick<ContextDocument, "layer" | "name">) => `${layer} ${name}`;

/** Unsaved texts, each with the version that it began from. They outlast a look at another document. */
export function useDrafts() {
  const [drafts, setDrafts] = useState<ContextDocument[]>([]);
  const change = (document: ContextDocument, next: (draft?: ContextDocument) => ContextDocument | undefined) =>
    setDrafts((all) => {
      const own = all.find((one) => idOf(one) === idOf(document));
      const changed = next(own);
      return [...all.filter((one) => one !== own), ...(changed ? [changed] : [])];
    });
  return {
    all: drafts,
    of: (document: ContextDocument) => drafts.find((one) => idOf(one) === idOf(document)),
    edit: (document: ContextDocument, content: string) =>
      change(document, (draft) => (content === document.content ? undefined : { ...(draft ?? document), content })),
    discard: (document: ContextDocument) => change(document, () => undefined),
    /** What was typed during the save stays a draft. */
    settle: (saved: ContextDocument) =>
      change(saved, (draft) =>
        draft && draft.content !== saved.content ? { ...draft, version: saved.version } : undefined,
      ),
  };
}

export type Drafts = ReturnType<typeof useDrafts>;
