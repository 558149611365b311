import { ExternalLink } from "lucide-react";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { capitalized } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { shellWord } from "@/components/ui/shell-word";
import { commonShape, defaultServerName, type Client, type ClientFile } from "@/server/core/clients/clients";
import { whyUnreachable } from "@/server/core/clients/reach";
import { apiKeyVariable, entryText, mcpAddressOf, serverEntry } from "@/server/core/clients/server-entry";
import { userFileNames } from "@/server/core/clients/user-file";
import { Snippet } from "./snippet";

/** Each way to point one client at this instance, the shortest first. */
export function ClientSetup({ client, apiKey }: { client: Client; apiKey?: string }) {
  const t = useT();
  const { publicUrl } = useViewer();
  const { name, file, isHosted } = client;
  const obstacle = whyUnreachable(client, publicUrl);
  if (obstacle) {
    return (
      <Notice tone="warning" title={`${name} can't reach this address`}>
        {obstacle}
      </Notice>
    );
  }
  if (isHosted && apiKey) {
    return <Notice tone="info">{t("{name} takes no key. Connect it without one, and sign in.", { name })}</Notice>;
  }
  // A link could leave the key in the browser's history.
  const link = apiKey ? undefined : client.installLink?.(defaultServerName, mcpAddressOf(publicUrl));
  const runsCommand = file && !file.remote;
  const login = runsCommand ? `Sign in with \`toolgate login --url ${shellWord(publicUrl)}\`. ` : "";
  return (
    <>
      {link && (
        <ButtonLink
          href={link}
          prefetch={false}
          target={isHosted && "_blank"}
          variant="primary"
          icon={ExternalLink}
          className="self-start"
        >
          {t("Add to {name}", { name })}
        </ButtonLink>
      )}
      {waysToAdd(t, client, publicUrl, apiKey).map(({ label, instruction, code }, index) => (
        <Snippet
          key={label}
          label={index === 0 ? `${name} setup` : label}
          instruction={link || index > 0 ? `Or ${instruction}` : capitalized(instruction)}
          code={code}
        />
      ))}
      {runsCommand && (
        <p className="text-xs text-muted">
          <Prose text="A desktop app doesn't see your shell's `PATH`, so by hand, give `command` its full path." />
        </p>
      )}
      {client.note && (
        <p className="text-xs text-muted">
          <Prose text={client.note} />
        </p>
      )}
      <p>
        <span className="font-medium">{t("Then:")} </span>
        <Prose
          text={apiKey ? "Restart the client, and ask it to use a tool." : login + client.signIn(defaultServerName)}
        />
      </p>
    </>
  );
}

function waysToAdd(
  t: Translate,
  { id, name, file, steps, isHosted, addCommand }: Client,
  gatewayUrl: string,
  key?: string,
) {
  const url = mcpAddressOf(gatewayUrl);
  const ownCommand = addCommand?.(shellWord(url), key ? ` --header "Authorization: Bearer ${key}"` : "");
  const connect = `toolgate connect ${id} --url ${shellWord(gatewayUrl)}`;
  const shape = file ?? commonShape;
  const configuration = entryText(shape, defaultServerName, serverEntry(shape, { gatewayUrl, key }));
  return [
    steps && { label: t("MCP address"), instruction: steps.replace(/^./, (first) => first.toLowerCase()), code: url },
    ownCommand && { label: `${name} command`, instruction: "run this in a terminal.", code: ownCommand },
    file && {
      label: t("toolgate command"),
      instruction: "let the `toolgate` command write the configuration. It keeps all else in the file.",
      code: key ? `${apiKeyVariable}=${key} ${connect} --with-key` : connect,
    },
    !isHosted && {
      label: `${name} configuration`,
      instruction: file ? `add this to ${placesOf(file, key)}.` : "add this to its file. Most clients read this shape.",
      code: configuration,
    },
  ].filter((way) => typeof way === "object");
}

function placesOf({ user, project }: ClientFile, key?: string): string {
  const places = userFileNames(user).map(({ platform, path }) => `\`${path}\`${platform ? ` on ${platform}` : ""}`);
  // A project's files get committed.
  if (project && !key) places.push(`a project's \`${project}\``);
  return new Intl.ListFormat("en-GB", { type: "disjunction" }).format(places);
}
