"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { kindLabel } from "@/components/services/service-labels";
import { useViewer } from "@/components/shell/viewer";
import { Choice, ChoiceList } from "@/components/ui/choice";
import { CodeBlock } from "@/components/ui/code-block";
import { Fact, Facts } from "@/components/ui/facts";
import { Field, FieldGroup } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { shellWord } from "@/components/ui/shell-word";
import type { ConfiguredServer } from "./client-config";
import { blanksOf, fillBlanks } from "./server-source";

interface ServerChoiceProps {
  servers: ConfiguredServer[];
  chosen: ConfiguredServer;
  addedNames: string[];
  onChange: (name: string) => void;
}

export function ServerChoice({ servers, chosen, addedNames, onChange }: ServerChoiceProps) {
  const t = useT();
  return (
    <FieldGroup legend={t("Server to add")}>
      <ChoiceList>
        {servers.map((server, index) => (
          <Choice
            key={index}
            type="radio"
            name="server"
            label={server.name}
            hint={addedNames.includes(server.name) ? t("Added") : kindLabel(t, server.kind)}
            disabled={addedNames.includes(server.name)}
            checked={server === chosen}
            onChange={() => onChange(server.name)}
          />
        ))}
      </ChoiceList>
    </FieldGroup>
  );
}

interface ServerFieldsProps {
  server: ConfiguredServer;
  values: ReadonlyMap<string, string>;
  onChange: (values: ReadonlyMap<string, string>) => void;
}

/** On a data-plane agent's machine, that agent's own settings say what may run. */
export function useMayAddPrograms(): boolean {
  const { me } = useViewer();
  const agents = useQuery(useTRPC().list_network_agents.queryOptions({}, { enabled: !me.is_operator }));
  return me.is_operator || Boolean(agents.data?.network_agents.length);
}

/** What a configuration's entry will do, and the blanks that it leaves. */
export function ServerFields({ server, values, onChange }: ServerFieldsProps) {
  const t = useT();
  const mayAddPrograms = useMayAddPrograms();
  if (server.kind === "stdio" && !mayAddPrograms) {
    return (
      <Notice tone="warning" title={t("This server is a program")}>
        {t("It would run on the gateway's machine, so only the operator of this instance can add it.")}
      </Notice>
    );
  }
  return (
    <>
      {[...blanksOf(server)].map(([name, fallback]) => (
        <Field
          key={name}
          label={name}
          optional={fallback !== undefined}
          hint={t("The configuration leaves this to be filled in.")}
        >
          <Input
            type="password"
            autoComplete="new-password"
            required={fallback === undefined}
            pattern=".*\S.*"
            placeholder={fallback}
            value={values.get(name) ?? ""}
            onChange={(event) => onChange(new Map(values).set(name, event.target.value))}
          />
        </Field>
      ))}
      {server.kind === "mcp" ? (
        <Facts>
          <Fact label={t("Server")}>
            <code className="text-xs">{server.url}</code>
          </Fact>
          <Fact label={t("Headers")}>{Object.keys(server.headers).join(", ") || null}</Fact>
        </Facts>
      ) : (
        <FieldGroup legend={t("The command that will run")}>
          <CodeBlock label={t("command")} code={commandText(server, values)} />
          <Notice tone="warning">
            {t(
              "It runs on the gateway's machine, with the gateway's rights, as soon as you preview it. Run only a program that you trust.",
            )}
          </Notice>
        </FieldGroup>
      )}
      {server.unused.length > 0 && (
        <p className="text-muted">
          <Prose text={t("Not used: `{names}`.", { names: server.unused.join("`, `") })} />
        </p>
      )}
    </>
  );
}

/** As a shell would take it. A secret that was typed for the environment stays a placeholder. */
function commandText(
  { command, args, cwd, env }: Extract<ConfiguredServer, { kind: "stdio" }>,
  values: ReadonlyMap<string, string>,
) {
  const word = (text: string) => shellWord(fillBlanks(text, values));
  return [
    ...(cwd ? [`cd ${word(cwd)} &&`] : []),
    ...Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)} \\`),
    [command, ...args].map(word).join(" "),
  ].join("\n");
}
