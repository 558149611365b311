import { Monitor, Moon, Sun } from "lucide-react";
import { msg } from "@/components/i18n/message";

export const themes = [
  { value: "system", label: msg("System"), command: msg("System theme"), icon: Monitor },
  { value: "light", label: msg("Light"), command: msg("Light theme"), icon: Sun },
  { value: "dark", label: msg("Dark"), command: msg("Dark theme"), icon: Moon },
] as const;
