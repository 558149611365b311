"use client";

import { useQuery } from "@tanstack/react-query";
import { createContext, use, type ReactNode } from "react";
import { useTRPC } from "@/components/api/trpc";
import type { Action, Me } from "@/components/api/types";

interface Viewer {
  me: Me;
  /** This instance's address, for commands to copy. */
  publicUrl: string;
}

export type Standing = Action | "owner or operator" | "operator";

function has(me: Me, standing: Standing): boolean {
  if (standing === "operator") return me.is_operator;
  return standing === "owner or operator" ? me.role === "owner" || me.is_operator : me.actions.includes(standing);
}

const ViewerContext = createContext<Viewer | undefined>(undefined);

export function ViewerProvider({ children, ...viewer }: Viewer & { children: ReactNode }) {
  // The layout outlives a change to the viewer's own rights or to the organization's settings.
  const { data: me } = useQuery(useTRPC().get_me.queryOptions({}, { initialData: viewer.me }));
  return <ViewerContext value={{ ...viewer, me }}>{children}</ViewerContext>;
}

/** `may` only decides what to show. The server checks every request itself. */
export function useViewer() {
  const viewer = use(ViewerContext);
  if (!viewer) throw new Error("useViewer is only for pages inside the dashboard's layout.");
  return { ...viewer, may: (standing: Standing | undefined) => !standing || has(viewer.me, standing) };
}
