import type { ReactNode } from "react";
import { requireMe } from "@/app/_server/viewer";
import { Shell } from "@/components/shell/shell";
import { ViewerProvider } from "@/components/shell/viewer";
import { runningGateway } from "@/server/interfaces/dashboard/gateway-handle";

export default async function DashboardLayout({ children }: { children: ReactNode }) {
  return (
    <ViewerProvider me={await requireMe()} publicUrl={runningGateway().publicUrl}>
      <Shell>{children}</Shell>
    </ViewerProvider>
  );
}
