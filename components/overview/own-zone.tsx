"use client";

import { useEffect, useSyncExternalStore } from "react";
import { browserZone, zoneCookie } from "./time-zone";

const yearSeconds = 365 * 86_400;
const neverChanges = () => () => undefined;

export function RememberOwnZone() {
  useEffect(() => {
    document.cookie = `${zoneCookie}=${encodeURIComponent(browserZone())}; path=/; max-age=${yearSeconds}; samesite=lax`;
  }, []);
  return null;
}

/** Hydrates with what the server assumed, and then turns to the browser's own. */
export const useOwnZone = (assumed: string) => useSyncExternalStore(neverChanges, browserZone, () => assumed);

/** Empty until hydration, since Node and the browser know different ones. */
export function useKnownZones(): string[] {
  const isInBrowser = useSyncExternalStore(
    neverChanges,
    () => true,
    () => false,
  );
  return isInBrowser ? Intl.supportedValuesOf("timeZone") : [];
}
