import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { Blocks, Bot, Building2, LogOut, Search, User, Wrench, type LucideIcon } from "lucide-react";
import { useTheme } from "next-themes";
import { useRouter } from "next/navigation";
import { useTRPC } from "@/components/api/trpc";
import { endSession } from "@/components/auth/end-session";
import { whenSafeToLeave } from "@/components/editor/unsaved-work";
import { useLanguages } from "@/components/i18n/use-languages";
import { useT } from "@/components/i18n/use-t";
import { summaryOf } from "@/components/services/service-labels";
import { useServiceChoices } from "@/components/services/use-service-choices";
import { toolHref } from "@/components/tools/tool-params";
import { useDebounced } from "@/components/ui/use-debounced";
import { createDialogs, pages, type Destination } from "./destinations";
import { themes } from "./themes";
import { useSwitchOrganization } from "./use-switch-organization";
import { useViewer } from "./viewer";

interface MenuCommand {
  id: string;
  label: string;
  detail?: string;
  icon: LucideIcon;
  run: () => void;
}

const maxPerGroup = 6;

/** The command menu's entries that match `text`, in groups. */
export function useCommands(text: string): { heading: string; commands: MenuCommand[] }[] {
  const t = useT();
  const router = useRouter();
  const { may } = useViewer();
  const services = useServiceChoices();
  const members = useFoundMembers(text);
  const { tools, total: toolCount } = useFoundTools(text);
  const account = useAccountCommands();

  const links = (destinations: (Omit<Destination, "label"> & { label: string; detail?: string })[]): MenuCommand[] =>
    destinations
      .filter(({ action }) => may(action))
      .map((link) => ({ ...link, id: link.href, run: () => whenSafeToLeave(() => router.push(link.href)) }));
  // The docs name pages in English, so that name finds them too.
  const named = (destinations: Destination[]) =>
    links(
      destinations.map((link) => ({
        ...link,
        label: t(link.label),
        detail: t.locale === "en" ? undefined : link.label.english,
      })),
    );
  const words = text.toLowerCase().split(/\s+/);
  const matching = (commands: MenuCommand[]) =>
    commands.filter(({ label, detail = "" }) =>
      words.every((word) => `${label} ${detail}`.toLowerCase().includes(word)),
    );

  const serviceLinks = services.map(({ name, display_name }) => ({
    href: `/services/${name}`,
    label: name,
    detail: display_name === name ? undefined : display_name,
    icon: Blocks,
  }));
  const memberLinks = members.map(({ user_id, name, kind, email }) => ({
    href: `/members/${user_id}`,
    label: name,
    detail: email ?? undefined,
    icon: kind === "agent" ? Bot : User,
  }));
  const toolLinks = tools.map((tool) => ({
    href: toolHref(tool.name),
    label: tool.name,
    detail: summaryOf(tool),
    icon: Wrench,
  }));
  if (toolCount > tools.length) {
    const href = `/tools?${new URLSearchParams({ q: text }).toString()}`;
    toolLinks.push({
      href,
      label: t("See all {toolCount, number} in the catalog", { toolCount }),
      detail: "",
      icon: Search,
    });
  }
  return [
    { heading: t("Go to"), commands: matching(named(pages)) },
    { heading: t("Create"), commands: matching(named(createDialogs)) },
    { heading: t("Services"), commands: matching(links(serviceLinks)).slice(0, maxPerGroup) },
    { heading: t("Members"), commands: matching(links(memberLinks)) },
    { heading: t("Account"), commands: matching(account) },
    { heading: t("Tools"), commands: links(toolLinks) },
  ].filter((group) => group.commands.length > 0);
}

function useFoundMembers(text: string) {
  const input = { query: useDebounced(text), limit: maxPerGroup };
  const options = { enabled: useViewer().may("members:Read"), placeholderData: keepPreviousData };
  return useQuery(useTRPC().list_users.queryOptions(input, options)).data?.users ?? [];
}

function useFoundTools(text: string) {
  const trpc = useTRPC();
  const query = useDebounced(text);
  const input = query ? { query, limit: maxPerGroup } : skipToken;
  const found = useQuery(trpc.browse_tools.queryOptions(input, { placeholderData: keepPreviousData }));
  return text && found.data ? found.data : { tools: [], total: 0 };
}

function useAccountCommands(): MenuCommand[] {
  const t = useT();
  const { me } = useViewer();
  const { setTheme } = useTheme();
  const { languages, language, setLanguage } = useLanguages();
  const switchOrganization = useSwitchOrganization();
  const others = me.organizations.filter(({ organization_id }) => organization_id !== me.organization.organization_id);
  return [
    ...themes.map(({ value, command, icon }) => ({
      id: value,
      label: t(command),
      icon,
      run: () => setTheme(value),
    })),
    ...languages
      .filter(({ value }) => value !== language)
      .map(({ value, label, icon }) => ({
        id: value,
        label,
        detail: t("Language"),
        icon,
        run: () => setLanguage(value),
      })),
    { id: "sign-out", label: t("Sign out"), icon: LogOut, run: endSession },
    ...others.map(({ organization_id: id, name }) => ({
      id,
      label: t("Switch to {name}", { name }),
      icon: Building2,
      run: () => switchOrganization(id),
    })),
  ];
}
