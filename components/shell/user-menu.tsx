"use client";

import { Building2, ChevronsUpDown, LogOut, Plus, UserCog } from "lucide-react";
import { useTheme } from "next-themes";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { endSession } from "@/components/auth/end-session";
import { whenSafeToLeave } from "@/components/editor/unsaved-work";
import { useLanguages } from "@/components/i18n/use-languages";
import { useT } from "@/components/i18n/use-t";
import { Menu, MenuChoices, MenuItem, MenuSeparator } from "@/components/ui/menu";
import { NewOrganizationDialog } from "./new-organization-dialog";
import { themes } from "./themes";
import { useSwitchOrganization } from "./use-switch-organization";
import { useViewer } from "./viewer";

export function UserMenu() {
  const t = useT();
  const { me } = useViewer();
  const router = useRouter();
  const { theme, setTheme } = useTheme();
  const { languages, language, setLanguage } = useLanguages();
  const switchOrganization = useSwitchOrganization();
  const [isCreating, setCreating] = useState(false);

  const trigger = (
    <button type="button" className="flex items-center gap-2 rounded-md p-1 text-left hover:bg-hover md:p-1.5">
      <span
        aria-hidden
        className="grid size-7 shrink-0 place-items-center rounded-full border bg-accent-soft text-xs font-semibold text-accent-text uppercase"
      >
        {Array.from(me.name)[0]}
      </span>
      <span className="sr-only">{t("Account menu:")}</span>
      <span className="min-w-0 flex-1 max-md:sr-only">
        <span className="block truncate leading-4 font-medium">{me.name}</span>
        <span className="block truncate text-xs text-muted">{me.organization.name}</span>
      </span>
      <ChevronsUpDown className="size-4 text-muted max-md:hidden" />
    </button>
  );

  return (
    <div className="flex flex-col">
      <Menu trigger={trigger}>
        <MenuChoices
          label={t("Organization")}
          value={me.organization.organization_id}
          options={me.organizations.map(({ organization_id, name }) => ({
            value: organization_id,
            label: name,
            icon: Building2,
          }))}
          onChange={switchOrganization}
        />
        {me.is_operator && (
          <MenuItem icon={Plus} onSelect={() => setCreating(true)}>
            {t("New organization")}
          </MenuItem>
        )}
        <MenuSeparator />
        <MenuChoices
          label={t("Theme")}
          value={theme}
          options={themes.map((option) => ({ ...option, label: t(option.label) }))}
          onChange={setTheme}
        />
        <MenuSeparator />
        <MenuChoices label={t("Language")} value={language} options={languages} onChange={setLanguage} />
        <MenuSeparator />
        <MenuItem icon={UserCog} onSelect={() => whenSafeToLeave(() => router.push("/account"))}>
          {t("Your account")}
        </MenuItem>
        <MenuItem icon={LogOut} onSelect={endSession}>
          {t("Sign out")}
        </MenuItem>
      </Menu>
      {isCreating && <NewOrganizationDialog onClose={() => setCreating(false)} />}
    </div>
  );
}
