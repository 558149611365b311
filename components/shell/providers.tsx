"use client";

import { ThemeProvider } from "next-themes";
import { NuqsAdapter } from "nuqs/adapters/next/app";
import { Tooltip } from "radix-ui";
import type { CSSProperties, ReactNode } from "react";
import { Toaster } from "sonner";
import { ApiProvider } from "@/components/api/api-provider";

const toastStyle = {
  "--normal-bg": "var(--raised)",
  "--normal-text": "var(--text)",
  "--normal-border": "var(--border)",
  fontFamily: "inherit",
} as CSSProperties;

export function Providers({ nonce, children }: { nonce?: string; children: ReactNode }) {
  return (
    <ThemeProvider attribute="class" disableTransitionOnChange nonce={nonce}>
      <NuqsAdapter>
        <ApiProvider>
          <Tooltip.Provider delayDuration={200}>{children}</Tooltip.Provider>
        </ApiProvider>
      </NuqsAdapter>
      <Toaster position="bottom-center" style={toastStyle} />
    </ThemeProvider>
  );
}
