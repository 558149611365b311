"use client";

import { KeyRound } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { useT } from "@/components/i18n/use-t";
import { CreateKeyDialog } from "@/components/keys/create-key-dialog";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Page, Section } from "@/components/ui/page";
import { TextLink } from "@/components/ui/text-link";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { mcpAddressOf } from "@/server/core/clients/server-entry";
import { CallStatus } from "./call-status";
import { ConnectGuide, type NewKey } from "./connect-guide";
import { connectParams } from "./connect-params";

export function ConnectView() {
  const t = useT();
  const { me, publicUrl } = useViewer();
  const [{ client }, setParams] = useQueryStates(connectParams);
  const [isCreatingKey, setCreatingKey] = useState(false);
  const [newKey, setNewKey] = useState<NewKey>();
  const [usesKey, setUsesKey] = useState(false);
  const shownKey = usesKey ? newKey : undefined;
  const keyButton = (
    <Button icon={KeyRound} onClick={() => (newKey ? setUsesKey(!usesKey) : setCreatingKey(true))}>
      {usesKey ? t("Sign in instead") : t("Use a key instead")}
    </Button>
  );
  return (
    <Page
      title={t("Connect a client")}
      description={t.rich(
        "Give a client this address and sign in. It acts as you until you revoke it in <link>Connected apps</link>.",
        { link: (text) => <TextLink href="/apps">{text}</TextLink> },
      )}
    >
      <UnreadableParams params={connectParams} />
      <div className="flex max-w-3xl flex-col gap-4">
        <CodeBlock code={mcpAddressOf(publicUrl)} label={t("MCP address")} />
        <CallStatus />
        <Section title={t("Your client")} action={keyButton}>
          <ConnectGuide
            newKey={shownKey}
            choice={{
              value: client === "curl" && !shownKey ? connectParams.client.defaultValue : client,
              onValueChange: (id) => void setParams({ client: id }),
            }}
          />
        </Section>
        <Section title={t("Teach your agent")}>
          <p className="text-muted">
            {t.rich(
              "<link>The guide for agents</link> is a skill: search first, ask before a write, report what ran. Save it in your client's skills folder, as this does for Claude Code.",
              {
                link: (text) => (
                  <TextLink href="/SKILL.md" target="_blank">
                    {text}
                  </TextLink>
                ),
              },
            )}
          </p>
          <CodeBlock
            code={`curl --create-dirs -o ~/.claude/skills/toolgate/SKILL.md ${publicUrl}/SKILL.md`}
            label={t("guide command")}
          />
        </Section>
      </div>
      {isCreatingKey && (
        <CreateKeyDialog
          owner={me}
          onCreated={(key) => {
            setNewKey(key);
            setUsesKey(true);
          }}
          onClose={() => setCreatingKey(false)}
        />
      )}
    </Page>
  );
}
