"use client";

import { CircleAlert, Compass, Lock } from "lucide-react";
import { Button, ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";

const homeLink = <ButtonLink href="/">Go to Home</ButtonLink>;

export function PageNotFound() {
  return (
    <EmptyState icon={Compass} title="Page not found" titleAs="h1" action={homeLink}>
      It may have been deleted, or belong to another organization.
    </EmptyState>
  );
}

export function PageNotAllowed() {
  return (
    <EmptyState icon={Lock} title="You can't open this page" titleAs="h1" action={homeLink}>
      Your role doesn't cover it. Ask an admin of this organization if you need it.
    </EmptyState>
  );
}

export function PageFailed({ error }: { error: Error & { digest?: string } }) {
  return (
    <EmptyState
      icon={CircleAlert}
      title="This page couldn't be shown"
      titleAs="h1"
      action={<Button onClick={() => location.reload()}>Reload</Button>}
    >
      Something went wrong in Toolgate.{error.digest && ` The server's log has the cause, under ${error.digest}.`}
    </EmptyState>
  );
}
