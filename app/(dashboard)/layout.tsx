import type { ReactNode } from "react";
import { preload, trpc, WithQueries } from "@/app/_server/api";
import { requireMe } from "@/app/_server/viewer";
import { RememberOwnZone } from "@/components/overview/own-zone";
import { pausesInput } from "@/components/pauses/pause-params";
import { Shell } from "@/components/shell/shell";
import { ViewerProvider } from "@/components/shell/viewer";
import { runningGateway } from "@/server/interfaces/dashboard/gateway-handle";

export default async function DashboardLayout({ children }: { children: ReactNode }) {
  const me = await requireMe();
  await preload(trpc.list_pauses.queryOptions(pausesInput));
  return (
    <ViewerProvider me={me} publicUrl={runningGateway().publicUrl}>
      <RememberOwnZone />
      <WithQueries>
        <Shell>{children}</Shell>
      </WithQueries>
    </ViewerProvider>
  );
}
