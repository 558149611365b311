"use client";

import { PageFailed } from "@/components/shell/page-states";

export default function RootError({ error }: { error: Error }) {
  return (
    <main className="grid min-h-view place-items-center">
      <PageFailed error={error} />
    </main>
  );
}
