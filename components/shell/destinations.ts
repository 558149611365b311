import {
  Blocks,
  Bot,
  House,
  KeyRound,
  Plus,
  ScrollText,
  Users,
  SlidersHorizontal,
  type LucideIcon,
} from "lucide-react";
import type { Action } from "@/components/api/types";

export interface Destination {
  href: string;
  label: string;
  icon: LucideIcon;
  /** Hidden from those who lack it. */
  action?: Action;
}

/** In the sidebar and the command menu. */
export const pages: Destination[] = [
  { href: "/", label: "Home", icon: House },
  { href: "/services", label: "Services", icon: Blocks },
  { href: "/members", label: "Members", icon: Users, action: "members:Read" },
  { href: "/policies", label: "Parameter policies", icon: SlidersHorizontal, action: "tool-permissions:Read" },
  { href: "/keys", label: "Keys", icon: KeyRound },
  { href: "/logs", label: "Logs", icon: ScrollText, action: "analytics:Logs" },
];

/** In the command menu. */
export const createDialogs: Destination[] = [
  { href: "/services?new=true", label: "Add service", icon: Plus, action: "services:Manage" },
  { href: "/members?new=true", label: "Create agent", icon: Bot, action: "agents:Manage" },
  { href: "/keys?new=true", label: "Create key", icon: KeyRound },
];
