import { Blocks, Building2, LogOut, PanelTop, type LucideIcon } from "lucide-react";
import { useTheme } from "next-themes";
import { usePathname, useRouter } from "next/navigation";
import { useState } from "react";
import { endSession } from "@/components/auth/end-session";
import { whenSafeToLeave } from "@/components/editor/unsaved-work";
import { withoutMeaning, type Message } from "@/components/i18n/message";
import { useLanguages } from "@/components/i18n/use-languages";
import { useT } from "@/components/i18n/use-t";
import { useServiceChoices } from "@/components/services/use-service-choices";
import { createDialogs, pages, type Destination } from "./destinations";
import { pageTabs } from "./page-tabs";
import { themes } from "./themes";
import { maxPerGroup, useFound, type MenuLink } from "./use-found";
import { useSwitchOrganization } from "./use-switch-organization";
import { useViewer } from "./viewer";

interface MenuCommand {
  id: string;
  label: string;
  detail?: string;
  icon: LucideIcon;
  run: () => void;
}

/** The command menu's entries that match `text`, in groups. */
export function useCommands(text: string): { heading: string; commands: MenuCommand[] }[] {
  const t = useT();
  const router = useRouter();
  const { may } = useViewer();
  const services = useServiceChoices();
  const found = useFound(text);
  const shownTabs = useShownTabs();
  const account = useAccountCommands();

  const go = (links: MenuLink[]): MenuCommand[] =>
    links.map((link) => ({ ...link, id: link.href, run: () => whenSafeToLeave(() => router.push(link.href)) }));
  const words = text.toLowerCase().split(/\s+/);
  const matching = (commands: MenuCommand[]) =>
    commands.filter(({ label, detail = "" }) =>
      words.every((word) => `${label} ${detail}`.toLowerCase().includes(word)),
    );
  // The docs name pages in English, so that name finds them too.
  const named = (...path: Message[]) => ({
    label: path.map((part) => t(part)).join(" › "),
    detail: t.locale === "en" ? undefined : path.map(({ english }) => withoutMeaning(english)).join(" › "),
  });
  const allowed = (destinations: Destination[]) => destinations.filter(({ action }) => may(action));
  const linkTo = ({ href, label, icon }: Destination) => ({ href, icon, ...named(label) });
  const tabLinks = allowed(pages).flatMap(({ href, label, icon }) =>
    (pageTabs[href] ?? [])
      .filter(({ action }) => may(action))
      .map((tab) => ({ href: `${href}?${tab.query}`, icon, ...named(label, tab.label) })),
  );
  const serviceLinks = services.map(({ name, display_name }) => ({
    href: `/services/${name}`,
    label: name,
    detail: display_name === name ? undefined : display_name,
    icon: Blocks,
  }));
  return [
    { heading: t("Go to"), commands: matching(go([...allowed(pages).map(linkTo), ...(text ? tabLinks : [])])) },
    { heading: t("On this page"), commands: matching(shownTabs) },
    { heading: t("Create"), commands: matching(go(allowed(createDialogs).map(linkTo))) },
    { heading: t("Services"), commands: matching(go(serviceLinks)).slice(0, maxPerGroup) },
    { heading: t("Members"), commands: matching(go(found.members)) },
    { heading: t("Groups"), commands: matching(go(found.groups)) },
    { heading: t("Skills"), commands: matching(go(found.skills)) },
    { heading: t("Workflows"), commands: matching(go(found.workflows)) },
    { heading: t("Account"), commands: matching(account) },
    { heading: t("Tools"), commands: go(found.tools) },
  ].filter((group) => group.commands.length > 0);
}

/** Which tabs a service, a member or a workflow has depends on it, so they are read from the page under the menu. */
function useShownTabs(): MenuCommand[] {
  const [tabs] = useState(() => [...document.querySelectorAll<HTMLElement>("main [role=tab]")]);
  if (pageTabs[usePathname()]) return [];
  return tabs.map((tab) => ({ id: tab.id, label: tab.textContent, icon: PanelTop, run: () => tab.click() }));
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
