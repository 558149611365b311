import { Languages } from "lucide-react";
import { useRouter } from "next/navigation";
import { languageNames, localeCookie, locales } from "./locales";
import { useT } from "./use-t";

const yearSeconds = 365 * 86_400;
const languages = locales.map((value) => ({ value, label: languageNames[value], icon: Languages }));

export function useLanguages() {
  const router = useRouter();
  function setLanguage(locale: string): void {
    document.cookie = `${localeCookie}=${locale}; path=/; max-age=${yearSeconds}; samesite=lax`;
    // Unlike a reload, this keeps what has been typed.
    router.refresh();
  }
  return { languages, language: useT().locale, setLanguage };
}
