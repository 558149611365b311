import {
  AppWindow,
  Bell,
  Blocks,
  BookOpen,
  Bot,
  Building2,
  Cable,
  ChartColumn,
  Compass,
  FileCode,
  Fingerprint,
  Flag,
  Gauge,
  GraduationCap,
  History,
  House,
  Inbox,
  KeyRound,
  Network,
  NotebookText,
  OctagonPause,
  Plug,
  Plus,
  ScanSearch,
  ScrollText,
  Search,
  SearchCheck,
  Server,
  ShieldCheck,
  SlidersHorizontal,
  Sparkles,
  UserCheck,
  UserCog,
  UserPlus,
  Users,
  UsersRound,
  Wallet,
  Workflow,
  type LucideIcon,
} from "lucide-react";
import type { Standing } from "./viewer";

export interface Destination {
  href: string;
  label: string;
  icon: LucideIcon;
  /** Hidden from those who lack it. */
  action?: Standing;
}

/** The sidebar. */
export const sections: { heading?: string; pages: Destination[] }[] = [
  {
    pages: [
      { href: "/", label: "Home", icon: House },
      { href: "/services", label: "Services", icon: Blocks },
      { href: "/tools", label: "Catalog", icon: Search },
      { href: "/connections", label: "Connections", icon: Plug },
      { href: "/workflows", label: "Workflows", icon: Workflow },
      { href: "/skills", label: "Skills", icon: GraduationCap },
      { href: "/context", label: "Context", icon: NotebookText },
      { href: "/approvals", label: "Approvals", icon: Inbox },
      { href: "/emergency-stop", label: "Emergency stop", icon: OctagonPause },
    ],
  },
  {
    heading: "Clients",
    pages: [
      { href: "/connect", label: "Connect a client", icon: Cable },
      { href: "/apps", label: "Connected apps", icon: AppWindow },
      { href: "/keys", label: "Keys", icon: KeyRound },
      { href: "/reference", label: "API reference", icon: BookOpen },
    ],
  },
  {
    heading: "Activity",
    pages: [
      { href: "/overview", label: "Overview", icon: ChartColumn, action: "analytics:Overview" },
      { href: "/logs", label: "Logs", icon: ScrollText, action: "analytics:Logs" },
      { href: "/alerts", label: "Alerts", icon: Bell, action: "alerts:Read" },
      { href: "/reports", label: "Reports", icon: Flag, action: "reports:Manage" },
      { href: "/spending", label: "Spending", icon: Wallet },
      { href: "/usage", label: "Usage and plan", icon: Gauge },
    ],
  },
  {
    heading: "People and access",
    pages: [
      { href: "/members", label: "Members", icon: Users, action: "members:Read" },
      { href: "/groups", label: "Groups", icon: UsersRound, action: "members:Read" },
      { href: "/access", label: "Access by tool", icon: ScanSearch, action: "tool-permissions:Read" },
      { href: "/policies", label: "Parameter policies", icon: SlidersHorizontal, action: "tool-permissions:Read" },
      { href: "/consent-rules", label: "Consent rules", icon: UserCheck, action: "tool-permissions:Read" },
    ],
  },
  {
    heading: "Administration",
    pages: [
      { href: "/directory", label: "Directory", icon: Compass, action: "services:Manage" },
      { href: "/networks", label: "Private networks", icon: Network, action: "services:Read" },
      { href: "/ai", label: "Hosted AI", icon: Sparkles, action: "ai:Manage" },
      { href: "/search", label: "Search quality", icon: SearchCheck, action: "search:Read" },
      { href: "/configuration", label: "Configuration file", icon: FileCode, action: "tool-permissions:Read" },
      { href: "/management-policies", label: "Management policies", icon: ShieldCheck, action: "policies:Read" },
      { href: "/history", label: "Change history", icon: History, action: "audit:Read" },
      { href: "/settings", label: "Organization", icon: Building2, action: "members:Read" },
      { href: "/settings/sso", label: "Single sign-on", icon: Fingerprint, action: "owner or operator" },
      { href: "/organizations", label: "All organizations", icon: Server, action: "operator" },
    ],
  },
];

/** In the command menu. */
export const pages: Destination[] = [
  ...sections.flatMap((section) => section.pages),
  { href: "/account", label: "Your account", icon: UserCog },
];

/** In the command menu. */
export const createDialogs: Destination[] = [
  { href: "/services?new=true", label: "Add service", icon: Plus, action: "services:Manage" },
  { href: "/members?invite=true", label: "Invite person", icon: UserPlus, action: "members:Manage" },
  { href: "/members?new=true", label: "Create agent", icon: Bot, action: "agents:Manage" },
  { href: "/groups?new=true", label: "Create group", icon: UsersRound, action: "groups:Manage" },
  {
    href: "/consent-rules?new=true",
    label: "Create consent rule",
    icon: UserCheck,
    action: "tool-permissions:ManageOthers",
  },
  { href: "/workflows/new", label: "Create workflow", icon: Workflow },
  { href: "/skills?new=true", label: "Create skill", icon: GraduationCap },
  { href: "/keys?new=true", label: "Create key", icon: KeyRound },
];
