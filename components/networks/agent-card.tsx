"use client";

import { useState, type ReactNode } from "react";
import type { Outputs } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Badge, type Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { RelativeTime } from "@/components/ui/time";
import { DeleteDialog, RevokeDialog, RotateDialog, type NewToken } from "./agent-dialogs";

type NetworkAgent = Outputs["list_network_agents"]["network_agents"][number];

const statuses = {
  online: { label: msg("Online"), tone: "success" },
  offline: { label: msg("Down"), tone: "danger" },
  never_connected: { label: msg("Never connected"), tone: "warning" },
  revoked: { label: msg("Revoked"), tone: "neutral" },
} satisfies Record<NetworkAgent["status"], { label: Message; tone: Tone }>;

const None = ({ children }: { children: ReactNode }) => <span className="text-muted">{children}</span>;

function Entries({ entries, none }: { entries: string[]; none: string }) {
  if (entries.length === 0) return <None>{none}</None>;
  return (
    <ul className="flex flex-wrap gap-1">
      {entries.map((entry, index) => (
        <li key={index} className="rounded bg-hover px-1.5 font-mono text-xs leading-5">
          {entry}
        </li>
      ))}
    </ul>
  );
}

function Health({ agent: { copies, services, last_seen_at, version, ...settings } }: { agent: NetworkAgent }) {
  const t = useT();
  return (
    <Facts>
      <Fact label={t("Copies|running")}>
        {copies.length === 0 ? (
          <None>{t("None is connected")}</None>
        ) : (
          <ul>
            {copies.map((copy, index) => (
              <li key={index}>
                {copy.hostname}{" "}
                <None>
                  {t.rich("runs {version}, connected {time}", {
                    version: copy.version,
                    time: <RelativeTime at={copy.connected_at} />,
                  })}
                </None>
              </li>
            ))}
          </ul>
        )}
      </Fact>
      <Fact label={t("Last seen")}>
        {copies.length === 0 && last_seen_at && (
          <>
            <RelativeTime at={last_seen_at} /> <None>{t("on {version}", { version: version ?? "" })}</None>
          </>
        )}
      </Fact>
      <Fact label={t("May reach")}>{version && <Entries entries={settings.allow} none={t("No host")} />}</Fact>
      <Fact label={t("May read secrets")}>
        {version && <Entries entries={settings.reference_prefixes} none={t("No secret")} />}
      </Fact>
      <Fact label={t("May run commands")}>
        {settings.commands.length > 0 && <Entries entries={settings.commands} none="" />}
      </Fact>
      <Fact label={t("Services")}>
        {services.length === 0 ? (
          <None>{t("None yet. Choose this network when you add a service.")}</None>
        ) : (
          <ul className="flex flex-wrap gap-x-3">
            {services.map((name) => (
              <li key={name}>
                <TextLink href={`/services/${name}`}>{name}</TextLink>
              </li>
            ))}
          </ul>
        )}
      </Fact>
    </Facts>
  );
}

interface AgentCardProps {
  agent: NetworkAgent;
  manages: boolean;
  onToken: (made: NewToken) => void;
}

export function AgentCard({ agent, manages, onToken }: AgentCardProps) {
  const t = useT();
  const { me } = useViewer();
  const [dialog, setDialog] = useState<"rotate" | "revoke" | "delete">();
  const { name, status, services, warnings } = agent;
  const [isInUse, shown] = [services.length > 0, { agent, onClose: () => setDialog(undefined) }];
  const needsOwner = isInUse && me.role !== "owner";
  return (
    <section aria-label={name} className="flex flex-col gap-3 rounded-lg border p-4">
      <div className="flex flex-wrap items-center gap-2">
        <h2 className="text-base font-semibold wrap-anywhere">{name}</h2>
        <Badge dot tone={statuses[status].tone}>
          {t(statuses[status].label)}
        </Badge>
        {manages && (
          <div className="ml-auto flex flex-wrap gap-2">
            <Button
              disabledReason={
                needsOwner
                  ? t("Only an owner can make a new token, since its holder receives these services' calls.")
                  : undefined
              }
              onClick={() => setDialog("rotate")}
            >
              {t("New token")}
            </Button>
            {status !== "revoked" && <Button onClick={() => setDialog("revoke")}>{t("Revoke")}</Button>}
            <Button
              disabledReason={isInUse ? t("Delete or move its services first.") : undefined}
              onClick={() => setDialog("delete")}
            >
              {t("Delete")}
            </Button>
          </div>
        )}
      </div>
      {isInUse && status !== "online" && (
        <Notice tone="warning">
          {status === "revoked"
            ? t("Calls to its services fail until it has a new token.")
            : t("Calls to its services fail until `toolgate agent` runs in its network.")}
        </Notice>
      )}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      <Health agent={agent} />
      {dialog === "rotate" && <RotateDialog {...shown} onToken={onToken} />}
      {dialog === "revoke" && <RevokeDialog {...shown} />}
      {dialog === "delete" && <DeleteDialog {...shown} />}
    </section>
  );
}
