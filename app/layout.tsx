import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./globals.css";
import type { Metadata } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { DemoBanner } from "@/components/demo/demo-banner";
import { Providers } from "@/components/shell/providers";
import { isDemo } from "@/server/interfaces/dashboard/gateway-handle";

export const metadata: Metadata = { title: { default: "Toolgate", template: "%s · Toolgate" } };

// Pages read from the running server, which doesn't exist at build time.
export const dynamic = "force-dynamic";

export default async function RootLayout({ children }: { children: ReactNode }) {
  const nonce = (await headers()).get("x-toolgate-nonce") ?? undefined;
  return (
    // The theme's class is set by a script before the first paint.
    <html lang="en" suppressHydrationWarning>
      <body>
        {isDemo() && <DemoBanner />}
        <Providers nonce={nonce}>{children}</Providers>
      </body>
    </html>
  );
}
