import { PageNotFound } from "@/components/shell/page-states";

export default function NotFound() {
  return (
    <main className="grid min-h-view place-items-center">
      <PageNotFound />
    </main>
  );
}
