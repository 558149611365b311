"use client";

import { useState } from "react";
import type { Inputs } from "@/components/api/types";
import { CertificateField, readCertificate, SystemChoices } from "@/components/connectors/system-fields";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { NetworkField, readNetwork } from "@/components/networks/network-field";
import { AccessPolicyFields, readAccessPolicy } from "@/components/services/access-policy-fields";
import { CredentialFields, readCredential } from "@/components/services/credential-fields";
import { kindLabel } from "@/components/services/service-labels";
import { Button } from "@/components/ui/button";
import { DialogActions, DialogCancel } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Form, type FormValues } from "@/components/ui/form";
import { Input, Select } from "@/components/ui/input";
import {
  connectorKindNames,
  connectorKinds,
  isConnectorKind,
  type ConnectorKind,
} from "@/server/providers/connectors/kinds";
import { ImportProgress } from "./import-progress";
import { ImportRefusal, PrivateNetworkChoice } from "./import-refusal";
import type { Recognized } from "./recognize";
import { ServerChoice, ServerFields, useMayAddPrograms } from "./server-fields";
import { serviceNameOf, toSource } from "./server-source";
import { SourceBox, useSourceBox } from "./source-box";

export type ServiceInput = Inputs["add_service"] & object;

export interface Draft {
  input: ServiceInput;
  suggestedName?: string;
  /** For an entry of a configuration that has others still to add. */
  entryName?: string;
}

interface AddServiceFormProps {
  hidden: boolean;
  /** Of the preview that is running. */
  progressId: string | undefined;
  error: unknown;
  addedEntries: string[];
  onEdit: () => void;
  onSubmit: (draft: Draft) => void;
}

const addressKinds = ["mcp", "openapi", "http"] as const;

const choosableKinds = [...addressKinds, ...connectorKindNames];

function describe(t: Translate, recognized: Recognized, system: ConnectorKind | undefined): string {
  if (system) {
    const { title, example } = connectorKinds[system];
    return t("An address of {title}, such as `{example}`. It is stored encrypted, and its password is never shown.", {
      title,
      example,
    });
  }
  switch (recognized.type) {
    case "system":
      return t("An address. Choose its kind.");
    case "address":
      return t("An address: `{url}`", { url: recognized.url.replace(/\/\/.*@/, "//…@") });
    case "document":
      return t("An API description. Each operation becomes a tool.");
    case "servers":
      return t("A client's configuration, with {count, plural, one {# server} other {# servers}}.", {
        count: recognized.servers.length,
      });
    default:
      return t(
        "The address of an MCP server, an API or a database, an OpenAPI document, or the `mcpServers` block of a client's configuration. Or drop a file here.",
      );
  }
}

export function AddServiceForm({ hidden, progressId, error, addedEntries, onEdit, onSubmit }: AddServiceFormProps) {
  const t = useT();
  const mayAddPrograms = useMayAddPrograms();
  const [problem, setProblem] = useState<string>();
  const [kind, setKind] = useState<(typeof choosableKinds)[number]>();
  const [entryName, setEntryName] = useState<string>();
  // What was typed or allowed for one entry is never sent to another.
  const [blanks, setBlanks] = useState(new Map<string, ReadonlyMap<string, string>>());
  const [privateEntry, setPrivateEntry] = useState<string>();
  const box = useSourceBox(() => {
    setProblem(undefined);
    onEdit();
  });
  const { recognized } = box;
  const entries = recognized.type === "servers" ? recognized.servers : [];
  const waiting = entries.filter(({ name }) => !addedEntries.includes(name));
  const server = waiting.find(({ name }) => name === entryName) ?? waiting[0] ?? entries[0];
  const entry = server?.name ?? "";
  const filled = blanks.get(entry) ?? new Map<string, string>();
  const chosenSystem = kind && isConnectorKind(kind) && !server && recognized.type !== "document" ? kind : undefined;
  const system = (recognized.type === "system" ? recognized.kind : undefined) ?? chosenSystem;
  const isAddress = recognized.type === "address" && !system;
  const isKindOpen = recognized.type === "system" ? !recognized.kind : isAddress || system !== undefined;
  const isProgram = server?.kind === "stdio";

  function readSource(values: FormValues): ServiceInput | undefined {
    const baseUrl = values.optionalText("url");
    if (server) return toSource(server, filled);
    if (recognized.type === "document") return { spec: recognized.text, url: baseUrl };
    if (system ?? recognized.type === "system") {
      // The server knows how each kind's address may be spelled, and says what is wrong with one.
      const url =
        recognized.type === "address" && system && connectorKinds[system].schemes.includes("https")
          ? recognized.url
          : box.content.text;
      return { kind: system ?? kind, url, ca_certificate: readCertificate(values) };
    }
    if (!isAddress) return undefined;
    if (kind === "openapi") return { kind, spec_url: recognized.url, url: baseUrl };
    return { kind, url: recognized.url, access_policy: kind === "http" ? readAccessPolicy(values) : undefined };
  }

  function submit(values: FormValues): void {
    const source = readSource(values);
    if (!source) return setProblem(recognized.type === "unreadable" ? recognized.problem : t("Paste something first."));
    onSubmit({
      input: {
        auth: readCredential(values),
        ...source,
        ...readNetwork(values),
        allow_private_network: privateEntry === entry,
      },
      suggestedName: server && serviceNameOf(server),
      entryName: waiting.length > 1 ? entry : undefined,
    });
  }

  function switchToPlainApi() {
    setKind("http");
    onEdit();
  }

  function choose(name: string) {
    setEntryName(name);
    onEdit();
  }

  return (
    <Form hidden={hidden} onSubmit={submit}>
      <SourceBox
        {...box}
        label={t("What to add")}
        placeholder={system ? connectorKinds[system].example : "https://mcp.example.com/mcp"}
        hint={describe(t, recognized, system)}
        error={problem}
      />
      {server && entries.length > 1 && (
        <ServerChoice servers={entries} chosen={server} addedNames={addedEntries} onChange={choose} />
      )}
      {server && (
        <ServerFields
          server={server}
          values={filled}
          onChange={(next) => setBlanks(new Map(blanks).set(entry, next))}
        />
      )}
      {recognized.type === "empty" && !system && <SystemChoices onChoose={setKind} />}
      {isKindOpen && (
        <Field label={t("Kind")}>
          <Select
            value={kind ?? ""}
            onChange={({ target }) => setKind(choosableKinds.find((one) => one === target.value))}
          >
            <option value="">{t("Detect it")}</option>
            {choosableKinds.map((one) => (
              <option key={one} value={one}>
                {kindLabel(t, one)}
              </option>
            ))}
          </Select>
        </Field>
      )}
      {isAddress && kind === "http" && <AccessPolicyFields />}
      {(recognized.type === "document" || (isAddress && kind === "openapi")) && (
        <Field label={t("Base URL")} optional hint={t("In place of the one in the document.")}>
          <Input name="url" inputMode="url" />
        </Field>
      )}
      {(isAddress || (server?.kind === "mcp" && Object.keys(server.headers).length === 0)) && (
        <CredentialFields key={entry} />
      )}
      {system && (
        <>
          <CredentialFields key={system} kind={system} noneLabel={t("None, or what the address holds")} />
          <CertificateField />
        </>
      )}
      {(recognized.type !== "empty" || system) && <NetworkField />}
      {privateEntry === entry && <PrivateNetworkChoice onRevoke={() => setPrivateEntry(undefined)} />}
      {error !== null && (
        <ImportRefusal
          error={error}
          onAllowPrivateNetwork={() => setPrivateEntry(entry)}
          onUsePlainApi={isAddress ? switchToPlainApi : undefined}
        />
      )}
      {error !== null && recognized.type === "document" && (
        <p className="text-muted">
          {t("If the API has no OpenAPI description, paste its address to add it as a plain API.")}
        </p>
      )}
      {progressId && <ImportProgress id={progressId} />}
      <DialogActions>
        <DialogCancel label={addedEntries.length > 0 ? t("Done") : undefined} />
        <Button
          type="submit"
          variant="primary"
          pending={progressId !== undefined}
          disabledReason={isProgram && !mayAddPrograms ? t("Only the operator can add a program.") : undefined}
        >
          {isProgram ? t("Run and preview tools") : t("Preview tools")}
        </Button>
      </DialogActions>
    </Form>
  );
}
