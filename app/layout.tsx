import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./globals.css";
import type { Metadata } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { getLocale } from "@/app/_server/language";
import { DemoBanner } from "@/components/demo/demo-banner";
import { LanguageProvider } from "@/components/i18n/use-t";
import { Providers } from "@/components/shell/providers";
import { isDemo } from "@/server/interfaces/dashboard/gateway-handle";

export const metadata: Metadata = { title: { default: "Toolgate", template: "%s · Toolgate" } };

// Pages read from the running server, which doesn't exist at build time.
export const dynamic = "force-dynamic";

export default async function RootLayout({ children }: { children: ReactNode }) {
  const nonce = (await headers()).get("x-toolgate-nonce") ?? undefined;
  const locale = await getLocale();
  return (
    // The theme's class is set by a script before the first paint.
    <html lang={locale} suppressHydrationWarning>
      <body>
        <LanguageProvider locale={locale}>
          {isDemo() && <DemoBanner />}
          <Providers nonce={nonce}>{children}</Providers>
        </LanguageProvider>
      </body>
    </html>
  );
}
