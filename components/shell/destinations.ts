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
import { msg, type Message } from "@/components/i18n/message";
import type { Standing } from "./viewer";

export interface Destination {
  href: string;
  label: Message;
  icon: LucideIcon;
  /** Hidden from those who lack it. */
  action?: Standing;
}

/** The sidebar. */
export const sections: { heading?: Message; pages: Destination[] }[] = [
  {
    pages: [
      { href: "/", label: msg("Home"), icon: House },
      { href: "/services", label: msg("Services"), icon: Blocks },
      { href: "/tools", label: msg("Catalog"), icon: Search },
      { href: "/connections", label: msg("Connections"), icon: Plug },
      { href: "/workflows", label: msg("Workflows"), icon: Workflow },
      { href: "/skills", label: msg("Skills"), icon: GraduationCap },
      { href: "/context", label: msg("Context"), icon: NotebookText },
      { href: "/approvals", label: msg("Approvals"), icon: Inbox },
      { href: "/emergency-stop", label: msg("Emergency stop"), icon: OctagonPause },
    ],
  },
  {
    heading: msg("Clients"),
    pages: [
      { href: "/connect", label: msg("Connect a client"), icon: Cable },
      { href: "/apps", label: msg("Connected apps"), icon: AppWindow },
      { href: "/keys", label: msg("Keys"), icon: KeyRound },
      { href: "/reference", label: msg("API reference"), icon: BookOpen },
    ],
  },
  {
    heading: msg("Activity"),
    pages: [
      { href: "/overview", label: msg("Overview"), icon: ChartColumn, action: "analytics:Overview" },
      { href: "/logs", label: msg("Logs"), icon: ScrollText, action: "analytics:Logs" },
      { href: "/alerts", label: msg("Alerts"), icon: Bell, action: "alerts:Read" },
      { href: "/reports", label: msg("Reports"), icon: Flag, action: "reports:Manage" },
      { href: "/spending", label: msg("Spending"), icon: Wallet },
      { href: "/usage", label: msg("Usage and plan"), icon: Gauge },
    ],
  },
  {
    heading: msg("People and access"),
    pages: [
      { href: "/members", label: msg("Members"), icon: Users, action: "members:Read" },
      { href: "/groups", label: msg("Groups"), icon: UsersRound, action: "members:Read" },
      { href: "/access", label: msg("Access review"), icon: ScanSearch, action: "tool-permissions:Read" },
      { href: "/policies", label: msg("Parameter policies"), icon: SlidersHorizontal, action: "tool-permissions:Read" },
      { href: "/consent-rules", label: msg("Consent rules"), icon: UserCheck, action: "tool-permissions:Read" },
    ],
  },
  {
    heading: msg("Administration"),
    pages: [
      { href: "/directory", label: msg("Directory"), icon: Compass, action: "services:Manage" },
      { href: "/networks", label: msg("Private networks"), icon: Network, action: "services:Read" },
      { href: "/ai", label: msg("Hosted AI"), icon: Sparkles, action: "ai:Manage" },
      { href: "/search", label: msg("Search quality"), icon: SearchCheck, action: "search:Read" },
      { href: "/configuration", label: msg("Configuration file"), icon: FileCode, action: "tool-permissions:Read" },
      { href: "/management-policies", label: msg("Management policies"), icon: ShieldCheck, action: "policies:Read" },
      { href: "/history", label: msg("Change history"), icon: History, action: "audit:Read" },
      { href: "/settings", label: msg("Organization"), icon: Building2, action: "members:Read" },
      { href: "/settings/sso", label: msg("Single sign-on"), icon: Fingerprint, action: "owner or operator" },
      { href: "/organizations", label: msg("All organizations"), icon: Server, action: "operator" },
    ],
  },
];

/** In the command menu. */
export const pages: Destination[] = [
  ...sections.flatMap((section) => section.pages),
  { href: "/account", label: msg("Your account"), icon: UserCog },
];

/** In the command menu. */
export const createDialogs: Destination[] = [
  { href: "/services?new=true", label: msg("Add service"), icon: Plus, action: "services:Manage" },
  { href: "/members?invite=true", label: msg("Invite people"), icon: UserPlus, action: "members:Manage" },
  { href: "/members?new=true", label: msg("Create agent"), icon: Bot, action: "agents:Manage" },
  { href: "/groups?new=true", label: msg("Create group"), icon: UsersRound, action: "groups:Manage" },
  {
    href: "/consent-rules?new=true",
    label: msg("Create consent rule"),
    icon: UserCheck,
    action: "tool-permissions:ManageOthers",
  },
  { href: "/workflows/new", label: msg("Create workflow"), icon: Workflow },
  { href: "/skills?new=true", label: msg("Create skill"), icon: GraduationCap },
  { href: "/keys?new=true", label: msg("Create key"), icon: KeyRound },
];
