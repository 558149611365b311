import { AuthCard } from "./auth-card";

export function UnclaimedCard() {
  return (
    <AuthCard title="Finish setting up Toolgate" description="This instance has no account yet.">
      <p>Open the setup link that the server printed when it started. It creates the first account, and works once.</p>
      <p className="mt-3 text-muted">Lost it? Restart the server, and it prints the link again.</p>
    </AuthCard>
  );
}
