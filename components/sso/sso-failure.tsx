"use client";

import { parse } from "cookie";
import { useSearchParams } from "next/navigation";
import { useSyncExternalStore } from "react";
import { Notice } from "@/components/ui/notice";

const neverChanges = () => () => undefined;
const readMessage = () =>
  parse(document.cookie)[`${location.protocol === "https:" ? "__Host-" : ""}toolgate-sso-failure`];

/** Why the last trip to a provider failed. The words come from a cookie, so that no link can choose them. */
export function SsoFailure() {
  const message = useSyncExternalStore(neverChanges, readMessage, () => undefined);
  return useSearchParams().get("sso") === "failed" && message ? <Notice tone="danger">{message}</Notice> : null;
}
