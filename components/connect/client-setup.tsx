import { ExternalLink } from "lucide-react";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { shellWord } from "@/components/ui/shell-word";
import { commonShape, defaultServerName, type Client, type ClientFile } from "@/server/core/clients/clients";
import {
  apiKeyVariable,
  entryCommandOf,
  entryText,
  mcpAddressOf,
  serverEntry,
} from "@/server/core/clients/server-entry";
import { userFileNames } from "@/server/core/clients/user-file";
import { clientText, obstacleOf } from "./client-words";
import { Snippet } from "./snippet";

/** Each way to point one client at this instance, the shortest first. */
export function ClientSetup({ client, apiKey }: { client: Client; apiKey?: string }) {
  const t = useT();
  const { publicUrl } = useViewer();
  const { file, isHosted } = client;
  const name = clientText(t, client.name);
  const obstacle = obstacleOf(t, client, publicUrl);
  if (obstacle) {
    return (
      <Notice tone="warning" title={t("{name} can't reach this address", { name })}>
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
  const login = runsCommand ? `${t("Sign in with `toolgate login --url {url}`.", { url: shellWord(publicUrl) })} ` : "";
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
      {waysToAdd(t, { ...client, name }, publicUrl, apiKey).map(({ label, instruction, code }, index) => (
        <Snippet
          key={label}
          label={index === 0 ? t("{name} setup", { name }) : label}
          instruction={link || index > 0 ? asAlternative(t, instruction) : instruction}
          code={code}
        />
      ))}
      {runsCommand && (
        <p className="text-xs text-muted">
          <Prose text={t("A desktop app doesn't see your shell's `PATH`, so by hand, give `command` its full path.")} />
        </p>
      )}
      {client.note && (
        <p className="text-xs text-muted">
          <Prose text={clientText(t, client.note)} />
        </p>
      )}
      <p>
        <span className="font-medium">{t("Then:")} </span>
        <Prose
          text={
            apiKey
              ? t("Restart the client, and ask it to use a tool.")
              : login + clientText(t, client.signIn(defaultServerName))
          }
        />
      </p>
    </>
  );
}

function asAlternative(t: Translate, sentence: string): string {
  // A translation may start with a product's name, which keeps its capital.
  const instruction = t.locale === "en" ? sentence.replace(/^./, (first) => first.toLowerCase()) : sentence;
  return t("Or {instruction}", { instruction });
}

function waysToAdd(t: Translate, client: Client, gatewayUrl: string, key?: string) {
  const { id, name, file, steps, isHosted, addCommand, entryCommand } = client;
  const url = mcpAddressOf(gatewayUrl);
  const ownCommand =
    entryCommandOf(client, defaultServerName, { gatewayUrl, key }) ??
    addCommand?.(shellWord(url), key ? ` --header "Authorization: Bearer ${key}"` : "");
  const connect = `toolgate connect ${id} --url ${shellWord(gatewayUrl)}`;
  const shape = file ?? commonShape;
  const configuration = entryText(shape, defaultServerName, serverEntry(shape, { gatewayUrl, key }));
  return [
    steps && { label: t("MCP address"), instruction: clientText(t, steps), code: url },
    ownCommand && { label: t("{name} command", { name }), instruction: t("Run this in a terminal."), code: ownCommand },
    file && {
      label: t("toolgate command"),
      instruction: t("Let the `toolgate` command write the configuration. It keeps all else in the file."),
      code: key ? `${apiKeyVariable}=${key} ${connect} --with-key` : connect,
    },
    !isHosted &&
      !entryCommand && {
        label: t("{name} configuration", { name }),
        instruction: file
          ? t("Add this to {places}.", { places: placesOf(t, file, key) })
          : t("Add this to its file. Most clients read this shape."),
        code: configuration,
      },
  ].filter((way) => typeof way === "object");
}

function placesOf(t: Translate, { user, project }: ClientFile, key?: string): string {
  const places = userFileNames(user).map(({ platform, path }) =>
    platform ? t("`{path}` on {platform}", { path, platform }) : `\`${path}\``,
  );
  // A project's files get committed.
  if (project && !key) places.push(t("a project's `{path}`", { path: project }));
  return t.list(places, "or");
}
